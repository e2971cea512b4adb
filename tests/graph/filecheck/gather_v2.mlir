// One moving axis is a GatherV2.

func.func @main(%x: tensor<4x9x6xf32>, %i: tensor<5xi32>, %per_batch: tensor<4x7xui8>)
    -> (tensor<5x4x3x2xf32>, tensor<4x7x6xf32>) {
  // CHECK-DAG: %[[WINDOW:.*]] = mair.Const dense<[0, 1, 2]> : tensor<3xi32>

  // A window becomes three indices per start, a partial dimension is cut first, and one Transpose
  // gives the order of offset_dims.
  // CHECK:      %[[STARTS:.*]] = mair.Minimum
  // CHECK-NEXT: %[[CUT:.*]] = mair.Slice(%arg0, {{.*}} -> tensor<4x9x2xf32>
  // CHECK-NEXT: %[[COLUMN:.*]] = mair.Reshape(%[[STARTS]], {{.*}} -> tensor<5x1xi32>
  // CHECK-NEXT: %[[INDICES:.*]] = mair.Add(%[[COLUMN]], %[[WINDOW]]) {{.*}} -> tensor<5x3xi32>
  // CHECK-NEXT: mair.GatherV2(%[[CUT]], %[[INDICES]], {{.*}} -> tensor<4x5x3x2xf32>
  // CHECK-NEXT: mair.Transpose({{.*}} -> tensor<5x4x3x2xf32>
  %0 = "stablehlo.gather"(%x, %i) {
    dimension_numbers = #stablehlo.gather<
      offset_dims = [1, 2, 3], start_index_map = [1], index_vector_dim = 1>,
    slice_sizes = array<i64: 4, 3, 2>
  } : (tensor<4x9x6xf32>, tensor<5xi32>) -> tensor<5x4x3x2xf32>

  // Leading batching dimensions are GatherV2's own batch_dims, the fourth operand.
  // CHECK-NEXT: mair.Cast(%arg2) {{.*}} -> tensor<4x7xi32>
  // CHECK-NEXT: mair.Maximum
  // CHECK-NEXT: mair.Minimum
  // CHECK-NEXT: mair.GatherV2(%arg0, {{.*}} tensor<4x7xi32>, tensor<i64>, tensor<i64>) ->
  // CHECK-NEXT: return
  %1 = "stablehlo.gather"(%x, %per_batch) {
    dimension_numbers = #stablehlo.gather<
      offset_dims = [2], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 2,
      operand_batching_dims = [0], start_indices_batching_dims = [0]>,
    slice_sizes = array<i64: 1, 1, 6>
  } : (tensor<4x9x6xf32>, tensor<4x7xui8>) -> tensor<4x7x6xf32>
  return %0, %1 : tensor<5x4x3x2xf32>, tensor<4x7x6xf32>
}
