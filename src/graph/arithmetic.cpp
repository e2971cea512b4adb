// The index arithmetic around a gather. It always runs on the host.
//
// Elements are widened, a block at a time, to one of three lane types: double, uint64_t for uint64,
// and int64_t for the rest. So an operation is compiled three times rather than once per dtype. A
// double has enough bits that rounding twice cannot change a sum, a product or a quotient.
#include <cmath>
#include <limits>

#include "core/copy.h"
#include "core/loop.h"
#include "core/thread_pool.h"
#include "graph/kernels.h"
#include "jumar/float16.h"
#include "ops/common/elements.h"

namespace jumar::graph {
namespace {

constexpr int64_t kBlock = 512;

template <typename Lane>
using Block = std::array<Lane, kBlock>;

using ops::BFloat16;
using ops::Half;

struct Boolean {
  uint8_t byte;  ///< Anything but 0 is true.
};

template <typename Visit>
void visit_element(DType dtype, Visit&& visit) {
  switch (dtype) {
    case DType::boolean: return visit(Boolean{});
    case DType::int8: return visit(int8_t{});
    case DType::int16: return visit(int16_t{});
    case DType::int32: return visit(int32_t{});
    case DType::int64: return visit(int64_t{});
    case DType::uint8: return visit(uint8_t{});
    case DType::uint16: return visit(uint16_t{});
    case DType::uint32: return visit(uint32_t{});
    case DType::uint64: return visit(uint64_t{});
    case DType::float16: return visit(Half{});
    case DType::bfloat16: return visit(BFloat16{});
    case DType::float32: return visit(float{});
    case DType::float64: return visit(double{});
    default: fail(Status::internal, "graphs do no arithmetic on {}", dtype);
  }
}

template <typename Visit>
void visit_lane(DType dtype, Visit&& visit) {
  if (kFloatTypes.contains(dtype)) return visit(double{});
  return dtype == DType::uint64 ? visit(uint64_t{}) : visit(int64_t{});
}

auto number(auto element) { return element; }
float number(Half element) { return ops::widen(element); }
float number(BFloat16 element) { return ops::widen(element); }
bool number(Boolean element) { return element.byte != 0; }

/// Rounds to the neighbour with an odd last bit, so that a second rounding is still the nearest.
float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || std::isnan(value) || (bits_of(nearest) & 1) != 0) return nearest;
  return float_of(bits_of(nearest) + (std::abs(nearest) < std::abs(value) ? 1 : -1));
}

template <typename Element, typename Lane>
Element narrow(Lane lane) {
  if constexpr (std::is_same_v<Element, Boolean>) {
    return {lane != 0};
  } else if constexpr (std::is_same_v<Element, Half>) {
    return {float_to_half(round_to_odd(static_cast<double>(lane)))};
  } else if constexpr (std::is_same_v<Element, BFloat16>) {
    return {float_to_bfloat16(round_to_odd(static_cast<double>(lane)))};
  } else {
    if constexpr (std::is_integral_v<Element> && std::is_floating_point_v<Lane>) {
      using Limits = std::numeric_limits<Element>;
      if (std::isnan(lane)) return 0;
      if (lane <= static_cast<Lane>(Limits::min())) return Limits::min();
      if (lane >= static_cast<Lane>(Limits::max())) return Limits::max();
    }
    return static_cast<Element>(lane);
  }
}

template <typename Lane>
[[gnu::noinline]] void load(const Tensor& from, int64_t offset, int64_t step, int64_t count,
                            Block<Lane>& lanes) {
  visit_element(from.dtype, [&]<typename Element>(Element) {
    const Element* elements = from.as<Element>() + offset;
    for (int64_t n = 0; n < count; ++n) {
      lanes[n] = static_cast<Lane>(number(elements[n * step]));  // NOLINT(*-signed-char-misuse)
    }
  });
}

template <typename Lane>
[[gnu::noinline]] void store(const Block<Lane>& lanes, int64_t count, const Tensor& to,
                             int64_t offset) {
  visit_element(to.dtype, [&]<typename Element>(Element) {
    Element* elements = to.as<Element>() + offset;
    for (int64_t n = 0; n < count; ++n) elements[n] = narrow<Element>(lanes[n]);
  });
}

/// Covers [0, count) with calls of `visit(first, length)`.
void for_blocks(int64_t count, FunctionRef<void(int64_t, int64_t)> visit) {
  for (int64_t first = 0; first < count; first += kBlock) {
    visit(first, std::min(kBlock, count - first));
  }
}

/// Replaces the first `count` lanes of its first block with their results.
template <typename Lane>
using Combine = FunctionRef<void(Block<Lane>&, const Block<Lane>&, int64_t count)>;

template <typename Lane>
void map_blocks(const Tensor& x, const Tensor& y, const Tensor& out, Combine<Lane> combine) {
  const Loop<3> loop(out.shape,
                     {x.expand(out.shape).strides, y.expand(out.shape).strides, out.strides});
  const auto steps = loop.row_steps();
  parallel_for(loop.count(), grain_for(sizeof(Lane)), [&](int64_t begin, int64_t end) {
    Block<Lane> a;
    Block<Lane> b;
    loop.for_rows(begin, end, [&](const auto& offsets, int64_t length) {
      for_blocks(length, [&](int64_t first, int64_t count) {
        load(x, offsets[0] + first * steps[0], steps[0], count, a);
        load(y, offsets[1] + first * steps[1], steps[1], count, b);
        combine(a, b, count);
        store(a, count, out, offsets[2] + first);
      });
    });
  });
}

/// out = function(x, y), with the lane type of `x`.
template <typename Function>
void map(const Tensor& x, const Tensor& y, const Tensor& out, Function function) {
  visit_lane(x.dtype, [&]<typename Lane>(Lane) {
    map_blocks<Lane>(x, y, out, [&](Block<Lane>& a, const Block<Lane>& b, int64_t count) {
      for (int64_t n = 0; n < count; ++n) a[n] = static_cast<Lane>(function(a[n], b[n]));
    });
  });
}

/// A lane in the type whose overflow is defined.
uint64_t wrapping(std::integral auto lane) { return static_cast<uint64_t>(lane); }
double wrapping(double lane) { return lane; }

double divide(double a, double b) { return a / b; }
uint64_t divide(uint64_t a, uint64_t b) { return b == 0 ? UINT64_MAX : a / b; }
int64_t divide(int64_t a, int64_t b) {
  if (b == 0) return -1;
  return b == -1 ? static_cast<int64_t>(-wrapping(a)) : a / b;
}

double modulo(double a, double b) { return std::fmod(a, b); }
uint64_t modulo(uint64_t a, uint64_t b) { return b == 0 ? a : a % b; }
int64_t modulo(int64_t a, int64_t b) {
  if (b == 0) return a;
  return b == -1 ? 0 : a % b;
}

/// IEEE 754's maximum: a NaN wins, and +0 is above -0.
double maximum(double a, double b) {
  return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b;
}
double minimum(double a, double b) { return -maximum(-a, -b); }
auto maximum(std::integral auto a, std::integral auto b) { return std::max(a, b); }
auto minimum(std::integral auto a, std::integral auto b) { return std::min(a, b); }

/// `x` as a matrix with a row per element of the result.
Tensor rows_to_reduce(const Call& call, int64_t rows, Array& storage) {
  const Tensor& x = call.in[0];
  Dims reduced;
  for (const int64_t axis : integers("axes", call.in[1])) {
    reduced.push_back(normalize_axis(axis, x.rank()));
  }
  Dims kept;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(reduced, axis) == 0) kept.push_back(axis);
  }
  const Tensor arranged = x.permute(kept + reduced);
  const Shape matrix = {rows, x.count() / rows};
  if (const std::optional<Tensor> view = arranged.try_reshape(matrix)) return *view;
  return make_dense(arranged, storage).reshape(matrix);
}

/// Stores `finish(sum, number of terms)` for each row.
template <typename Lane, typename Finish>
void sum_rows(const Call& call, const Tensor& out, Finish finish) {
  Array storage;
  const Tensor x = rows_to_reduce(call, out.count(), storage);
  parallel_for(out.count(), grain_for(x.shape[1] * sizeof(Lane)), [&](int64_t begin, int64_t end) {
    Block<Lane> lanes;
    for (int64_t row = begin; row < end; ++row) {
      auto sum = wrapping(Lane{});
      for_blocks(x.shape[1], [&](int64_t first, int64_t count) {
        load(x, row * x.strides[0] + first * x.strides[1], x.strides[1], count, lanes);
        for (int64_t n = 0; n < count; ++n) sum += wrapping(lanes[n]);
      });
      lanes[0] = finish(static_cast<Lane>(sum), x.shape[1]);
      store(lanes, 1, out, row);
    }
  });
}

}  // namespace

void calculate(Arithmetic op, const Tensor& x, const Tensor& y, const Tensor& out) {
  const auto apply = [&](auto function) { map(x, y, out, function); };
  switch (op) {
    case Arithmetic::add: return apply([](auto a, auto b) { return wrapping(a) + wrapping(b); });
    case Arithmetic::subtract:
      return apply([](auto a, auto b) { return wrapping(a) - wrapping(b); });
    case Arithmetic::multiply:
      return apply([](auto a, auto b) { return wrapping(a) * wrapping(b); });
    case Arithmetic::divide: return apply([](auto a, auto b) { return divide(a, b); });
    case Arithmetic::remainder: return apply([](auto a, auto b) { return modulo(a, b); });
    case Arithmetic::maximum: return apply([](auto a, auto b) { return maximum(a, b); });
    case Arithmetic::minimum: return apply([](auto a, auto b) { return minimum(a, b); });
  }
}

void compare(Comparison op, const Tensor& x, const Tensor& y, const Tensor& out) {
  switch (op) {
    case Comparison::equal: return map(x, y, out, std::equal_to());
    case Comparison::not_equal: return map(x, y, out, std::not_equal_to());
    case Comparison::less: return map(x, y, out, std::less());
    case Comparison::less_equal: return map(x, y, out, std::less_equal());
    case Comparison::greater: return map(y, x, out, std::less());
    case Comparison::greater_equal: return map(y, x, out, std::less_equal());
  }
}

void compute_neg(const Call& call, const Tensor& out) {
  map(call.in[0], call.in[0], out, [](auto a, auto) { return -wrapping(a); });
}

void compute_logical_not(const Call& call, const Tensor& out) {
  map(call.in[0], call.in[0], out, [](auto a, auto) { return a == 0; });
}

void compute_cast(const Call& call, const Tensor& out) {
  map(call.in[0], call.in[0], out, [](auto a, auto) { return a; });
}

void compute_select(const Call& call, const Tensor& out) {
  const auto strides = [&](size_t n) { return call.in[n].expand(out.shape).strides; };
  const Loop<4> loop(out.shape, {strides(0), strides(1), strides(2), out.strides});
  const auto steps = loop.row_steps();
  visit_size(out.element_size(), [&]<typename Bits>(Bits) {
    parallel_for(loop.count(), grain_for(sizeof(Bits)), [&](int64_t begin, int64_t end) {
      loop.for_rows(begin, end, [&](const auto& offsets, int64_t length) {
        const uint8_t* condition = call.in[0].as<uint8_t>() + offsets[0];
        const Bits* if_true = call.in[1].as<Bits>() + offsets[1];
        const Bits* if_false = call.in[2].as<Bits>() + offsets[2];
        Bits* row = out.as<Bits>() + offsets[3];
        // The usual case, after a gather: whole rows are either kept or filled.
        if (steps[0] == 0 && steps[1] == 1 && *condition != 0) {
          std::copy_n(if_true, length, row);
          return;
        }
        for (int64_t n = 0; n < length; ++n) {
          row[n] = condition[n * steps[0]] != 0 ? if_true[n * steps[1]] : if_false[n * steps[2]];
        }
      });
    });
  });
}

void compute_range(const Call& call, const Tensor& out) {
  const int64_t start = integer("start", call.in[0]);
  const int64_t delta = integer("delta", call.in[2]);
  visit_index(out.dtype, [&]<typename Index>(Index) {
    for (int64_t n = 0; n < out.shape[0]; ++n) {
      out.as<Index>()[n] = static_cast<Index>(start + n * delta);
    }
  });
}

void compute_reduce_sum(const Call& call, const Tensor& out) {
  visit_lane(out.dtype, [&]<typename Lane>(Lane) {
    sum_rows<Lane>(call, out, [](Lane sum, int64_t) { return sum; });
  });
}

void compute_reduce_all(const Call& call, const Tensor& out) {
  sum_rows<int64_t>(call, out, std::equal_to());
}

void compute_segment_sum(const Call& call, const Tensor& out) {
  Array x_storage;
  Array id_storage;
  const Tensor x = make_dense(call.in[0], x_storage);
  const Tensor ids = make_dense(call.in[1], id_storage);
  const int64_t width = out.count() / out.shape[0];
  fill_zero(out);
  visit_lane(out.dtype, [&]<typename Lane>(Lane) {
    Block<Lane> sums;
    Block<Lane> terms;
    for (int64_t row = 0; row < ids.count(); ++row) {
      const int64_t id =
          ids.dtype == DType::int32 ? ids.as<int32_t>()[row] : ids.as<int64_t>()[row];
      if (id < 0 || id >= out.shape[0]) {
        fail(Status::launch_failed, "segment_ids holds {}, but num_segments is {}", id,
             out.shape[0]);
      }
      for_blocks(width, [&](int64_t first, int64_t count) {
        load(out, id * width + first, 1, count, sums);
        load(x, row * width + first, 1, count, terms);
        for (int64_t n = 0; n < count; ++n) {
          sums[n] = static_cast<Lane>(wrapping(sums[n]) + wrapping(terms[n]));
        }
        store(sums, count, out, id * width + first);
      });
    }
  });
}

}  // namespace jumar::graph
