// Ascend C for the vector cores. These headers only describe each call; the simulator in
// libjumar.so executes it, which is why a kernel compiles quickly.
#pragma once

#include "ascendc/core/copy.h"
#include "ascendc/core/debug.h"
#include "ascendc/core/pipe.h"
#include "ascendc/core/sync.h"
#include "ascendc/core/system.h"
#include "ascendc/core/tensor.h"
#include "ascendc/core/tensor_list.h"
#include "ascendc/core/types.h"
#include "ascendc/lib/lib.h"
#include "ascendc/vector/vector.h"
