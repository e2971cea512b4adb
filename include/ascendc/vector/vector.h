// Every instruction of the vector unit.
#pragma once

#include "ascendc/vector/arithmetic.h"
#include "ascendc/vector/compare.h"
#include "ascendc/vector/copy_intrinsics.h"
#include "ascendc/vector/intrinsics.h"
#include "ascendc/vector/movement.h"
#include "ascendc/vector/operators.h"
#include "ascendc/vector/reduce.h"
#include "ascendc/vector/scalar.h"
