// What the tests of the cube unit's own calls share.
#pragma once

#include "aicore/units/cube/products.h"

namespace jumar::test {

using enum TPosition;

template <typename T>
using Sum = typename GetMmDstType<T>::Type;

/// Tensors at fixed addresses, and the usual ways to fill them.
template <typename T = half>
struct Cube {
  static constexpr uint32_t kC0 = 256 / aicore::kBitsOf<T>;
  static constexpr uint32_t kFractal = 16 * kC0;

  LocalTensor<T> a1{A1, 0, 64 * kFractal}, b1{B1, 32768, 64 * kFractal};
  LocalTensor<T> a2{A2, 0, 64 * kFractal}, b2{B2, 0, 64 * kFractal};
  LocalTensor<Sum<T>> c{CO1, 0, 8192};

  static void fetch(const LocalTensor<T>& to, const Gm<T>& from, uint32_t rows, uint32_t columns,
                    uint32_t height) {
    const uint32_t width = std::is_same_v<T, int4b_t> ? columns / 2 : columns;
    DataCopy(to, from.at(), Nd2NzParams(1, rows, width, 0, width, height, 1, 0));
    order<HardEvent::MTE2_MTE1>();
  }
  void load_a(const Gm<T>& a, uint32_t m, uint32_t k) const {
    fetch(a1, a, m, k, up(m));
    for (uint32_t i = 0; i < up(m) / 16; ++i) {
      LoadData(a2[i * 16 * up(k, kC0)], a1,
               LoadData2DParams(i, up(k, kC0) / kC0, up(m) / 16, 0, 0, false, 0));
    }
  }
  /// B is stored n x k.
  void load_b(const Gm<T>& b, uint32_t n, uint32_t k) const {
    fetch(b1, b, n, k, up(n));
    LoadData(b2, b1, LoadData2DParams(0, up(n) * up(k, kC0) / kFractal, 1, 0, 0, false, 0));
  }
  void multiply(uint32_t m, uint32_t n, uint32_t k) const {
    order<HardEvent::MTE1_M>();
    Mmad(c, a2, b2, MmadParams(m, n, k, 0, false, true));
    order<HardEvent::M_FIX>();
  }
  void store(const Gm<Sum<T>>& out, uint32_t m, uint32_t n) const {
    Fixpipe(out.at(), c, FixpipeParamsV220(n, m, up(m), n, false));
  }
};

}  // namespace jumar::test
