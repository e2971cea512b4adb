// Another of the vendor's names for the same declarations.
#pragma once

#include "util/shape_util.h"
