// A part of kernel_operator.h that some kernels include by this name.
#pragma once

#include <kernel_operator.h>
