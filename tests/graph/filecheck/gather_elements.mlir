// take_along_axis is a GatherElements, with nothing moved before or after it.

// CHECK:      mair.Maximum(%arg1,
// CHECK-NEXT: %[[INDEX:.*]] = mair.Minimum
// CHECK-NEXT: %[[PICKED:.*]] = mair.GatherElements(%arg0, %[[INDEX]]) {dim = 1 : i64}
// CHECK-NEXT: return %[[PICKED]]
func.func @main(%x: tensor<2x5x3xbf16>, %i: tensor<2x4x3xi64>) -> tensor<2x4x3xbf16> {
  %0 = stablehlo.reshape %i : (tensor<2x4x3xi64>) -> tensor<2x4x3x1xi64>
  %1 = "stablehlo.gather"(%x, %0) {
    dimension_numbers = #stablehlo.gather<
      collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 3,
      operand_batching_dims = [0, 2], start_indices_batching_dims = [0, 2]>,
    slice_sizes = array<i64: 1, 1, 1>
  } : (tensor<2x5x3xbf16>, tensor<2x4x3x1xi64>) -> tensor<2x4x3xbf16>
  return %1 : tensor<2x4x3xbf16>
}
