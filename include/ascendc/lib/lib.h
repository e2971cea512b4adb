// The library that Ascend C builds on the vector instructions.
#pragma once

#include "ascendc/lib/cube.h"
#include "ascendc/lib/layout.h"
#include "ascendc/lib/math.h"
#include "ascendc/lib/rows.h"
#include "ascendc/lib/slice.h"
