// The helpers that tiling code in the newer layout shares.
#pragma once

#include "log/log.h"
#include "register/op_def_registry.h"
#include "util/math_util.h"
#include "util/platform_util.h"
#include "util/shape_util.h"
