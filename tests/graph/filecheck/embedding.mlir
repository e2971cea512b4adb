// An embedding lookup is one GatherV2 with a constant axis, after the clamp.

// CHECK-DAG:  %[[AXIS:.*]] = mair.Const dense<0> : tensor<i64>
// CHECK-DAG:  %[[FIRST:.*]] = mair.Const dense<0> : tensor<i32>
// CHECK-DAG:  %[[LAST:.*]] = mair.Const dense<151935> : tensor<i32>
// CHECK:      %[[IDS:.*]] = mair.Reshape(%arg1, {{.*}} -> tensor<1x8xi32>
// CHECK-NEXT: %[[ABOVE:.*]] = mair.Maximum(%[[IDS]], %[[FIRST]])
// CHECK-NEXT: %[[INSIDE:.*]] = mair.Minimum(%[[ABOVE]], %[[LAST]])
// CHECK-NEXT: %[[ROWS:.*]] = mair.GatherV2(%arg0, %[[INSIDE]], %[[AXIS]])
// CHECK-NEXT: return %[[ROWS]] : tensor<1x8x896xf32>
func.func @main(%table: tensor<151936x896xf32>, %ids: tensor<1x8x1xi32>) -> tensor<1x8x896xf32> {
  %0 = "stablehlo.gather"(%table, %ids) {
    dimension_numbers = #stablehlo.gather<
      offset_dims = [2], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 2>,
    slice_sizes = array<i64: 1, 896>
  } : (tensor<151936x896xf32>, tensor<1x8x1xi32>) -> tensor<1x8x896xf32>
  return %0 : tensor<1x8x896xf32>
}
