// The shape rules and kernels that the table of operators.cpp is made of.
#pragma once

#include "graph/operators.h"
#include "ops/common/contract.h"

namespace jumar::graph {

using ops::kFloatTypes;
using ops::kIndexTypes;

/// The values of an int32 or int64 scalar or vector that is known: a shape, say, or some axes.
Dims integers(std::string_view name, const Tensor& tensor);
int64_t integer(std::string_view name, const Tensor& tensor);

// arithmetic.cpp

enum class Arithmetic : uint8_t { add, subtract, multiply, divide, remainder, maximum, minimum };
enum class Comparison : uint8_t { equal, not_equal, less, less_equal, greater, greater_equal };

/// As in XLA, integers wrap, x / 0 has all bits set and x % 0 is x. The inputs broadcast.
void calculate(Arithmetic op, const Tensor& x, const Tensor& y, const Tensor& out);
void compare(Comparison op, const Tensor& x, const Tensor& y, const Tensor& out);

void compute_neg(const Call& call, const Tensor& out);
void compute_logical_not(const Call& call, const Tensor& out);
void compute_cast(const Call& call, const Tensor& out);
void compute_select(const Call& call, const Tensor& out);
void compute_range(const Call& call, const Tensor& out);
void compute_reduce_sum(const Call& call, const Tensor& out);
void compute_reduce_all(const Call& call, const Tensor& out);
void compute_segment_sum(const Call& call, const Tensor& out);

// layout.cpp

TensorType infer_reshape(const Call& call);
TensorType infer_broadcast_to(const Call& call);
TensorType infer_transpose(const Call& call);
TensorType infer_slice(const Call& call);
TensorType infer_strided_slice(const Call& call);
TensorType infer_concat(const Call& call);

std::optional<Tensor> view_reshape(const Call& call, const Shape& shape);
std::optional<Tensor> view_broadcast_to(const Call& call, const Shape& shape);
std::optional<Tensor> view_transpose(const Call& call, const Shape& shape);
std::optional<Tensor> view_slice(const Call& call, const Shape& shape);
std::optional<Tensor> view_strided_slice(const Call& call, const Shape& shape);

void compute_reshape(const Call& call, const Tensor& out);
void compute_concat(const Call& call, const Tensor& out);

// indexing.cpp: these go through the operator contracts, and so run on either engine.

TensorType infer_gather_v2(const Call& call);
TensorType infer_gather_elements(const Call& call);
TensorType infer_gather_nd(const Call& call);
TensorType infer_embedding_grad(const Call& call);

void compute_gather_v2(const Call& call, const Tensor& out);
void compute_gather_elements(const Call& call, const Tensor& out);
void compute_gather_nd(const Call& call, const Tensor& out);
void compute_embedding_grad(const Call& call, const Tensor& out);

}  // namespace jumar::graph
