// Another of the vendor's names for the same declarations.
#pragma once

#include "util/math_util.h"
