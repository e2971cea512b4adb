// The checks that operator contracts share. `name` is the argument's name in the message.
#pragma once

#include <string_view>

#include "core/tensor.h"

namespace jumar {

inline void require_dtype(std::string_view name, const Tensor& tensor, DTypeSet allowed) {
  require(allowed.contains(tensor.dtype), "{} is {}, but must be {}", name, tensor.dtype, allowed);
}

inline void require_same_dtype(std::string_view name, const Tensor& tensor,
                               std::string_view model_name, const Tensor& model) {
  require(tensor.dtype == model.dtype, "{} is {}, but {} is {}", name, tensor.dtype, model_name,
          model.dtype);
}

inline void require_shape(std::string_view name, const Tensor& tensor, const Shape& shape) {
  require(tensor.shape == shape, "{} has shape {}, but must have shape {}", name, tensor.shape,
          shape);
}

inline void require_rank_limit(std::string_view name, int64_t rank) {
  require(rank <= kMaxRank, "{} has {} dimensions, but at most {} are supported", name, rank,
          kMaxRank);
}

inline void require_writable(std::string_view name, const Tensor& out) {
  require(!overlaps_itself(out), "{} overlaps itself: its shape is {} and its strides are {}", name,
          out.shape, out.strides);
}

inline void require_apart(std::string_view out_name, const Tensor& out, std::string_view input_name,
                          const Tensor& input) {
  require(!overlaps(out, input), "{} overlaps {} in memory", out_name, input_name);
}

}  // namespace jumar
