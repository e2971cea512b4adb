// x[i, :, j] moves two axes. They go to the front, and a GatherNd takes the pairs.

// CHECK:      mair.Maximum(%arg1,
// CHECK-NEXT: %[[I:.*]] = mair.Minimum
// CHECK-NEXT: mair.Maximum(%arg2,
// CHECK-NEXT: %[[J:.*]] = mair.Minimum
// CHECK-NEXT: %[[I_COLUMN:.*]] = mair.Reshape(%[[I]],
// CHECK-NEXT: %[[J_COLUMN:.*]] = mair.Reshape(%[[J]],
// CHECK-NEXT: %[[X:.*]] = mair.Transpose(%arg0, {{.*}} -> tensor<4x5x3xf32>
// CHECK-NEXT: %[[PAIRS:.*]] = mair.ConcatV2(%[[I_COLUMN]], %[[J_COLUMN]],
// CHECK-NEXT: %[[PICKED:.*]] = mair.GatherNd(%[[X]], %[[PAIRS]])
// CHECK-NEXT: return %[[PICKED]]
func.func @main(%x: tensor<4x3x5xf32>, %i: tensor<6xi32>, %j: tensor<6xi32>) -> tensor<6x3xf32> {
  %0 = stablehlo.broadcast_in_dim %i, dims = [0] : (tensor<6xi32>) -> tensor<6x1xi32>
  %1 = stablehlo.broadcast_in_dim %j, dims = [0] : (tensor<6xi32>) -> tensor<6x1xi32>
  %2 = stablehlo.concatenate %0, %1, dim = 1 : (tensor<6x1xi32>, tensor<6x1xi32>) -> tensor<6x2xi32>
  %3 = "stablehlo.gather"(%x, %2) {
    dimension_numbers = #stablehlo.gather<
      offset_dims = [1], collapsed_slice_dims = [0, 2], start_index_map = [0, 2],
      index_vector_dim = 1>,
    slice_sizes = array<i64: 1, 3, 1>
  } : (tensor<4x3x5xf32>, tensor<6x2xi32>) -> tensor<6x3xf32>
  return %3 : tensor<6x3xf32>
}
