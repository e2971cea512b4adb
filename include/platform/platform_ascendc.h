// Another of the vendor's names for the same declarations.
#pragma once

#include "tiling/platform/platform_ascendc.h"
