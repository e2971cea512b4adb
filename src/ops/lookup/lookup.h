// The native kernel of every gather.
#pragma once

#include "ops/common/contract.h"

namespace jumar::ops {

/// At each position p of the output: out[p] = *(&origin[p] + index[p] * stride).
///
/// The gathers differ only in these views, which all have the output's shape. Along an axis where
/// `index` has stride 0 a slice is copied; along one where `origin` has, indices share a source.
struct Lookup {
  Tensor origin;   ///< What index 0 would select.
  int64_t stride;  ///< Elements from one choice to the next.
  Tensor index;
  IndexRange range;
  Tensor out;
};

/// Returns false if an index is out of range. Nothing is read through such an index.
bool look_up(const Lookup& lookup);

}  // namespace jumar::ops
