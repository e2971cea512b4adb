// Each native kernel against a plain loop: bit for bit, on every SIMD target, for any thread count,
// and with nothing written outside the output.
#include <complex>

#include "ops/common/caches.h"
#include "ops/ops.h"
#include "ops/tensors.h"

namespace jumar::test {
namespace {

using namespace ops;
using enum DType;

template <typename Plan>
void run_native(const Plan& plan) {
  run(plan, Engine::native);
}

/// Checks that `kernel(out)` leaves the same memory as `oracle(out)`.
template <typename Oracle, typename Kernel>
void expect_same(Draw& draw, DType dtype, const Shape& shape, Oracle oracle, Kernel kernel) {
  const Tensor out = draw.bytes(dtype, shape);
  std::vector<uint64_t>& memory = draw.latest_memory();
  const std::vector<uint64_t> before = memory;
  oracle(out);
  const std::vector<uint64_t> expected = memory;
  const Caches real = caches();
  on_each_target([&] {
    ChangeOptions()->threads = draw.choice({1, 2, 5});
    caches() = draw.one_in(2) ? real
                              : Caches{.level2 = draw.one_in(4) ? real.level2 : 16 << 10,
                                       .last_level = draw.one_in(3) ? out.bytes() : 0};
    std::copy(before.begin(), before.end(), memory.begin());
    kernel(out);
    EXPECT_TRUE(memory == expected) << fmt::format("{} {}, strides {}", dtype, shape, out.strides);
  });
  caches() = real;
}

/// Mostly small cases, and some that are long enough to be shared among threads.
template <typename Case>
void for_each_case(int count, Case check) {
  for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Draw draw(seed);
    check(draw, seed % 10 == 9 ? 6000 : 200);
  }
}

DType any_size(Draw& draw) {
  return draw.choice({uint8, float16, float32, float32, int64, complex128});
}
DType any_float(Draw& draw) { return draw.choice({float32, float16, bfloat16, float64}); }

void move_element(const Tensor& from, const Dims& source, const Tensor& to, const Dims& target) {
  std::memcpy(address_of(to, target), address_of(from, source), to.element_size());
}

int64_t wrap(int64_t index, int64_t length) { return index < 0 ? index + length : index; }

/// Rounds as the kernels' arithmetic on `dtype` does.
double in_precision(DType dtype, double value) {
  return dtype == float64 ? value : static_cast<float>(value);
}

void check_gather_elements(Draw& draw, const Tensor& self, int axis, const Tensor& index) {
  const auto oracle = [&](const Tensor& out) {
    for_each_element(out.shape, [&](const Dims& at) {
      move_element(self, at.with(axis, wrap(index_at(index, at), self.shape[axis])), out, at);
    });
  };
  expect_same(draw, self.dtype, index.shape, oracle, [&](const Tensor& out) {
    run_native(plan_gather_elements(self, axis - self.rank(), index, out));
  });
}

TEST(Native, GatherElements) {
  for_each_case(300, [](Draw& draw, int64_t longest) {
    const Tensor self = draw.bytes(any_size(draw), draw.shape(1, 3, longest));
    const int axis = draw.axis(self.shape);
    const int64_t length = self.shape[axis];
    Shape shape = self.shape;
    const int shortened = draw.axis(shape);
    if (draw.one_in(3)) shape[shortened] = draw.number(1, shape[shortened]);
    shape[axis] = draw.number(0, length > 4 ? longest : 12);
    const Shape stored = draw.one_in(6) ? shape.with(shape.rank() - 1, 1) : shape;
    const Tensor index = draw.indices(stored, draw.one_in(3) ? -length : 0, length - 1);
    check_gather_elements(draw, self, axis, index.expand(shape));
  });
}

TEST(Native, GatherElementsFromWideTables) {
  for_each_case(30, [](Draw& draw, int64_t) {
    const Shape shape{draw.number(1, 2), draw.number(2, 300), draw.number(2, 300)};
    const Tensor self = draw.bytes(any_size(draw), shape);
    const int axis = draw.choice({1, 1, 2});
    const int64_t lowest = draw.one_in(3) ? -shape[axis] : 0;
    const Tensor index =
        draw.indices(shape.with(axis, draw.number(1, 200)), lowest, shape[axis] - 1, true);
    check_gather_elements(draw, self, axis, index);
  });
}

/// Around the longest axis whose offsets into a packed strip fit 16 bits.
TEST(Native, GatherElementsFromTallTables) {
  Draw draw(0);
  for (const DType dtype : {uint8, float16}) {
    for (const int64_t length : {4099, 16384, 16385, 40000}) {
      const Tensor self = draw.bytes(dtype, {length, 70}, true);
      check_gather_elements(draw, self, 0, draw.indices({2600, 70}, -length, length - 1, true));
    }
  }
}

TEST(Native, GatherElementsFromShortRows) {
  for_each_case(60, [](Draw& draw, int64_t) {
    const int64_t length = draw.number(1, draw.one_in(2) ? 260 : 1300);
    const Tensor self = draw.bytes(draw.choice({float16, float32}), {3, length}, true);
    const int64_t lowest = draw.one_in(3) ? -length : 0;
    const Tensor index = draw.indices({3, draw.number(32, 300)}, lowest, length - 1, true);
    check_gather_elements(draw, self, 1, index);
  });
}

TEST(Native, GatherElementsOfAFewFromEachRow) {
  for_each_case(60, [](Draw& draw, int64_t longest) {
    const int64_t rows = draw.number(2, longest), length = draw.number(1, 200);
    const Tensor self = draw.bytes(any_size(draw), {rows, length}, true);
    const int64_t lowest = draw.one_in(3) ? -length : 0;
    const Tensor index = draw.indices({rows, draw.number(1, 9)}, lowest, length - 1, true);
    check_gather_elements(draw, self, 1, index);
  });
}

TEST(Native, GatherV2) {
  for_each_case(300, [](Draw& draw, int64_t longest) {
    const Tensor self = draw.bytes(any_size(draw), draw.shape(1, 3, longest));
    const int axis = draw.axis(self.shape);
    const int batch = draw.one_in(3) ? static_cast<int>(draw.number(0, axis)) : 0;
    const int64_t length = self.shape[axis];
    const bool negative = draw.one_in(2);
    const Shape own = draw.shape(0, 2, length > 4 ? longest : 6);
    const Tensor index =
        draw.indices(self.shape.slice(0, batch) + own, negative ? -length : 0, length - 1);
    const int after = axis + own.rank();
    const auto oracle = [&](const Tensor& out) {
      for_each_element(out.shape, [&](const Dims& at) {
        const int64_t choice =
            wrap(index_at(index, at.slice(0, batch) + at.slice(axis, after)), length);
        move_element(self, at.slice(0, axis) + Dims{choice} + at.from(after), out, at);
      });
    };
    const Shape shape = self.shape.slice(0, axis) + own + self.shape.from(axis + 1);
    expect_same(draw, self.dtype, shape, oracle, [&](const Tensor& out) {
      run_native(plan_gather_v2(self, axis, index, out,
                                {.batch_dims = batch, .negative_indices = negative}));
    });
  });
}

/// Enough rows for an `Outlet` to empty its buffer many times, at every place in a cache line.
TEST(Native, GatherOfManyShortRows) {
  for_each_case(40, [](Draw& draw, int64_t) {
    const Shape shape{draw.number(50, 900), draw.number(2, 130)};
    const Tensor self = draw.bytes(any_size(draw), shape, true);
    const Tensor index = draw.indices({shape[0], 1}, 0, shape[0] - 1, true);
    check_gather_elements(draw, self, 0, index.expand(shape));
    check_gather_elements(draw, self, 1, draw.indices(shape, 0, shape[1] - 1, true));
  });
}

TEST(Native, GatherNd) {
  for_each_case(150, [](Draw& draw, int64_t longest) {
    const Tensor self = draw.bytes(any_size(draw), draw.shape(1, 4, longest / 4));
    const int batch = draw.one_in(3) ? draw.axis(self.shape) : 0;
    const int depth = static_cast<int>(draw.number(0, self.rank() - batch));
    const Shape outer = self.shape.slice(0, batch) + draw.shape(0, 2, 9);
    const Tensor indices = draw.indices(outer + Dims{depth}, 0, 0);
    for_each_element(indices.shape, [&](const Dims& at) {
      const int64_t length = self.shape[batch + static_cast<int>(at.back())];
      set_integer(indices, at, draw.number(-length, length - 1));
    });
    const auto oracle = [&](const Tensor& out) {
      for_each_element(out.shape, [&](const Dims& at) {
        Dims source = at.slice(0, batch);
        for (int k = 0; k < depth; ++k) {
          source.push_back(
              wrap(index_at(indices, at.slice(0, outer.rank()) + Dims{k}), self.shape[batch + k]));
        }
        move_element(self, source + at.from(outer.rank()), out, at);
      });
    };
    expect_same(
        draw, self.dtype, outer + self.shape.from(batch + depth), oracle,
        [&](const Tensor& out) { run_native(plan_gather_nd(self, indices, true, out, batch)); });
  });
}

uint64_t bits_at(const Tensor& tensor, const Dims& at) {
  uint64_t bits = 0;
  std::memcpy(&bits, address_of(tensor, at), tensor.element_size());
  return bits;
}

TEST(Native, Cross) {
  for_each_case(400, [](Draw& draw, int64_t longest) {
    const DType dtype =
        draw.one_in(2) ? any_float(draw) : draw.choice({int8, uint8, int16, int32, int64});
    const bool real = kFloatTypes.contains(dtype);
    const Shape before = draw.shape(0, 2, longest);
    const Shape after =
        draw.one_in(2) ? Shape{} : draw.shape(1, 1, before.count() > 16 ? 5 : longest);
    const Shape shape = before + Dims{3} + after;
    const int axis = before.rank();
    const auto input = [&](const Shape& own) {
      return real ? draw.floats(dtype, own) : draw.bytes(dtype, own);
    };
    const Tensor a = input(shape);
    const Tensor other = input(draw.one_in(6) ? shape.with(draw.axis(shape), 1) : shape);
    const Tensor b = other.expand(shape);
    const auto oracle = [&](const Tensor& out) {
      for_each_element(shape, [&](const Dims& at) {
        const Dims j = at.with(axis, (at[axis] + 1) % 3);
        const Dims k = at.with(axis, (at[axis] + 2) % 3);
        if (real) {
          set_float(out, at,
                    in_precision(dtype, float_at(a, j) * float_at(b, k)) -
                        in_precision(dtype, float_at(a, k) * float_at(b, j)));
        } else {
          set_integer(
              out, at,
              static_cast<int64_t>(bits_at(a, j) * bits_at(b, k) - bits_at(a, k) * bits_at(b, j)));
        }
      });
    };
    expect_same(draw, dtype, shape, oracle,
                [&](const Tensor& out) { run_native(plan_cross(a, other, axis, out)); });
  });
}

TEST(Native, CrossOfComplexNumbers) {
  using Vector = std::array<std::complex<float>, 3>;
  Vector a{{{1, 1}, {0, 2}, {3, 0}}};
  Vector b{{{0, 1}, {1, 0}, {2, 2}}};
  Vector out{};
  const auto view = [](Vector& v) { return Tensor::dense(v.data(), complex64, {3}); };
  run_native(plan_cross(view(a), view(b), 0, view(out)));
  EXPECT_EQ(out, (Vector{{{-7, 4}, {0, -1}, {3, 1}}}));
}

/// Sums in the kernels' precision, by flat position of the output.
struct Sums {
  Tensor table;
  std::vector<double> values;

  Sums(DType dtype, const Shape& shape)
      : table(Tensor::dense(nullptr, dtype, shape)), values(shape.count()) {}
  double& operator[](const Dims& at) {
    return values[std::inner_product(at.begin(), at.end(), table.strides.begin(), int64_t{0})];
  }
  void add(const Dims& at, double value) {
    (*this)[at] = in_precision(table.dtype, (*this)[at] + value);
  }
  void write(const Tensor& out) {
    for_each_element(out.shape, [&](const Dims& at) { set_float(out, at, (*this)[at]); });
  }
};

TEST(Native, EmbeddingDenseGrad) {
  for_each_case(100, [](Draw& draw, int64_t longest) {
    const bool wide = draw.one_in(12);
    const int64_t widest = longest > 200 ? 5 : draw.choice({70, 700});
    const int64_t width = wide ? draw.number(8000, 9000) : draw.number(1, widest);
    const int64_t rows = draw.number(1, wide ? 12 : longest);
    const int64_t padding = draw.choice<int64_t>({-1, 0, rows / 2, rows + 5});
    const bool mean = draw.one_in(2);
    const int64_t most = wide ? 3 : longest > 200 ? 20000 : width > 70 ? 20 : 90;
    const Tensor indices = draw.indices(draw.shape(0, 2, most), 0, rows - 1);
    if (padding >= 0) set_integer(indices, Dims::zeros(indices.rank()), padding);
    const Tensor grad = draw.floats(any_float(draw), indices.shape + Dims{width});
    const auto oracle = [&](const Tensor& out) {
      Sums sums(grad.dtype, out.shape);
      std::vector<int> counts(rows);
      for_each_element(grad.shape, [&](const Dims& at) {
        const int64_t row = index_at(indices, at);
        if (row == padding) return;
        sums.add({row, at.back()}, float_at(grad, at));
        counts[row] += static_cast<int>(at.back() == 0);
      });
      for_each_element(out.shape,
                       [&](const Dims& at) { sums[at] /= mean ? std::max(counts[at[0]], 1) : 1; });
      sums.write(out);
    };
    expect_same(draw, grad.dtype, {rows, width}, oracle, [&](const Tensor& out) {
      run_native(plan_embedding_dense_grad(grad, indices, rows, padding, mean, out));
    });
  });
}

TEST(Native, ScatterAdd) {
  for_each_case(150, [](Draw& draw, int64_t longest) {
    const DType dtype = draw.one_in(2) ? any_float(draw) : draw.choice({int8, int16, int32, int64});
    const bool real = kFloatTypes.contains(dtype);
    const auto input = [&](const Shape& own) {
      return real ? draw.floats(dtype, own) : draw.bytes(dtype, own);
    };
    const Tensor self = input(draw.shape(1, 3, longest));
    const int axis = draw.axis(self.shape);
    const int64_t length = self.shape[axis];
    Shape shape = self.shape.with(0, draw.number(1, self.shape[0]));
    shape[axis] = draw.number(0, length > 4 ? longest : 9);
    const Tensor index = draw.indices(shape, -length, length - 1);
    const Tensor src = input(shape.with(0, shape[0] + draw.number(0, 1)));
    const auto fill = [&](const Tensor& out) {
      for_each_element(self.shape, [&](const Dims& at) { move_element(self, at, out, at); });
    };
    const auto oracle = [&](const Tensor& out) {
      fill(out);
      Sums sums(dtype, self.shape);
      if (real)
        for_each_element(self.shape, [&](const Dims& at) { sums[at] = float_at(self, at); });
      for_each_element(shape, [&](const Dims& at) {
        const Dims target = at.with(axis, wrap(index_at(index, at), length));
        if (real) return sums.add(target, float_at(src, at));
        set_integer(out, target, static_cast<int64_t>(bits_at(out, target) + bits_at(src, at)));
      });
      if (real) sums.write(out);
    };
    const bool in_place = draw.one_in(3);
    expect_same(draw, dtype, self.shape, oracle, [&](const Tensor& out) {
      if (in_place) fill(out);
      run_native(plan_scatter_add(in_place ? out : self, axis, index, src, out));
    });
  });
}

/// Counts in any of their forms, and the entry that each place of the output repeats.
std::pair<Repeats, std::vector<int64_t>> draw_runs(Draw& draw, int64_t length) {
  const int64_t most = draw.choice<int64_t>({2, 4, 8, length < 100 ? 90 : 17});
  const Tensor counts = draw.indices(draw.choice<Shape>({{}, {1}, {length}, {length}}), 0, most);
  std::vector<int64_t> entries;
  for (int64_t i = 0; i < length; ++i)
    entries.insert(entries.end(), index_at(counts.expand({length}), {i}), i);
  if (counts.rank() == 0 && draw.one_in(2)) return {index_at(counts, {}), entries};
  return {counts, entries};
}

void check_repeat_interleave(Draw& draw, const Tensor& self, std::optional<int64_t> dim) {
  const int axis = static_cast<int>(dim.value_or(0));
  const auto runs = draw_runs(draw, dim ? self.shape[axis] : self.count());
  const int64_t total = std::ssize(runs.second);
  const auto oracle = [&](const Tensor& out) {
    for_each_element(out.shape, [&](const Dims& at) {
      const int64_t entry = runs.second[at[axis]];
      move_element(self, dim ? at.with(axis, entry) : unravel(entry, self.shape), out, at);
    });
  };
  expect_same(draw, self.dtype, dim ? self.shape.with(axis, total) : Shape{total}, oracle,
              [&](const Tensor& out) {
                run_native(plan_repeat_interleave(self, runs.first, dim, total, out));
              });
}

TEST(Native, RepeatInterleave) {
  for_each_case(400, [](Draw& draw, int64_t longest) {
    const Tensor self = draw.bytes(any_size(draw), draw.shape(0, 3, longest));
    const bool flat = self.rank() == 0 || draw.one_in(3);
    check_repeat_interleave(draw, self,
                            flat ? std::nullopt : std::optional<int64_t>(draw.axis(self.shape)));
  });
}

/// Rows that are copied several at a time, and do not start on cache lines.
TEST(Native, RepeatInterleaveOfLongRows) {
  for_each_case(24, [](Draw& draw, int64_t /*longest*/) {
    const int64_t width = draw.choice({1024, 1025, 3001, 9000});
    check_repeat_interleave(draw, draw.bytes(draw.choice({uint8, int64, int64}), {2, 3, width}), 1);
  });
}

TEST(Native, RepeatPositions) {
  for_each_case(30, [](Draw& draw, int64_t longest) {
    const Tensor counts = draw.indices({draw.number(0, longest)}, 0, 9);
    std::vector<int64_t> entries;
    for_each_element(counts.shape, [&](const Dims& at) {
      entries.insert(entries.end(), index_at(counts, at), at[0]);
    });
    const auto oracle = [&](const Tensor& out) {
      for_each_element(out.shape, [&](const Dims& at) { set_integer(out, at, entries[at[0]]); });
    };
    expect_same(draw, counts.dtype, {std::ssize(entries)}, oracle, [&](const Tensor& out) {
      run_native(plan_repeat_positions(counts, out.count(), out));
    });
  });
}

TEST(Native, RepeatInterleaveGrad) {
  for_each_case(100, [](Draw& draw, int64_t longest) {
    const Shape shape = draw.shape(1, 3, longest / 2);
    const int axis = draw.axis(shape);
    const auto runs = draw_runs(draw, shape[axis]);
    const Tensor grad = draw.floats(any_float(draw), shape.with(axis, std::ssize(runs.second)));
    const auto oracle = [&](const Tensor& out) {
      Sums sums(grad.dtype, shape);
      for_each_element(grad.shape, [&](const Dims& at) {
        sums.add(at.with(axis, runs.second[at[axis]]), float_at(grad, at));
      });
      sums.write(out);
    };
    expect_same(draw, grad.dtype, shape, oracle, [&](const Tensor& out) {
      run_native(plan_repeat_interleave_grad(grad, runs.first, axis, out));
    });
  });
}

TEST(Native, EveryPathNamesTheFirstBadIndex) {
  for_each_case(120, [](Draw& draw, int64_t) {
    const Shape shape{draw.number(1, 200), draw.number(1, 200)};
    const Tensor self = draw.bytes(any_size(draw), shape);
    const int axis = draw.axis(shape);
    const bool elements = draw.one_in(2);
    const int64_t picks = draw.number(1, draw.one_in(3) ? 8 : 200);
    const Shape picked = shape.with(axis, picks);
    const Tensor index = draw.indices(elements ? picked : Shape{picks}, 0, shape[axis] - 1);
    const int64_t huge =
        index.dtype == int32 ? INT32_MIN : draw.choice({INT64_MIN, int64_t{1} << 32});
    const int64_t bad = draw.choice({shape[axis], -shape[axis] - 1, huge});
    const Dims at = unravel(draw.number(0, index.count() - 1), index.shape);
    set_integer(index, unravel(index.count() - 1, index.shape), 70000);
    set_integer(index, at, bad);
    const Tensor out = draw.bytes(self.dtype, picked);
    on_each_target([&] {
      const std::string error = error_of([&] {
        elements ? run_native(plan_gather_elements(self, axis, index, out))
                 : run_native(plan_gather_v2(self, axis, index, out));
      });
      EXPECT_TRUE(mentions(error, fmt::format("index{} is {}, but", at, bad)));
    });
  });
}

// Needs 7 GB. Run it with --gtest_also_run_disabled_tests, or `make test-large`.
TEST(Native, DISABLED_OffsetsPassTwoToThe31) {
  constexpr int64_t kRows = (int64_t{1} << 21) + 3;
  constexpr int64_t kWidth = 1026;
  const Array source(uint8, {kRows});
  for (int64_t i = 0; i < kRows; ++i) source.view().as<uint8_t>()[i] = i % 251;
  const Array table(uint8, {kRows * kWidth});
  run_native(plan_repeat_interleave(source.view(), kWidth, {}, kRows * kWidth, table.view()));
  const auto* bytes = table.view().as<uint8_t>();
  for (int64_t i = 0; i < kRows * kWidth; i += 997) ASSERT_EQ(bytes[i], i / kWidth % 251);

  const Array rows(int32, {kRows});
  for (int64_t i = 0; i < kRows; ++i) set_integer(rows.view(), {i}, kRows - 1 - i);
  const Array reversed(uint8, {kRows, kWidth});
  run_native(
      plan_gather_v2(table.view().reshape({kRows, kWidth}), 0, rows.view(), reversed.view()));
  EXPECT_EQ(reversed.view().as<uint8_t>()[0], (kRows - 1) % 251);
  EXPECT_EQ(reversed.view().as<uint8_t>()[(kRows - 1) * kWidth - 1], 1);

  std::vector<int64_t> index(64, kRows * kWidth - 1);
  std::vector<uint8_t> picked(64);
  run_native(plan_gather_elements(table.view(), 0, Tensor::dense(index.data(), int64, {64}),
                                  Tensor::dense(picked.data(), uint8, {64})));
  EXPECT_EQ(picked, std::vector<uint8_t>(64, (kRows - 1) % 251));

  const Shape triples{kRows * kWidth / 3, 3};
  const Array crossed(uint8, triples);
  uint8_t* last = reversed.view().as<uint8_t>() + kRows * kWidth - 3;
  last[2] = 1;  // (v, v, v) x (0, 0, 1) = (v, -v, 0)
  run_native(plan_cross(table.view().reshape(triples), reversed.view().reshape(triples), 1,
                        crossed.view()));
  EXPECT_EQ(crossed.view().as<uint8_t>()[kRows * kWidth - 3], (kRows - 1) % 251);
}

}  // namespace
}  // namespace jumar::test
