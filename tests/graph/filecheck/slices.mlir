// What reads one slice needs no gather.

func.func @main(%x: tensor<5x4xf32>, %row: tensor<i32>) -> (tensor<2x4xf32>, tensor<900x4xf32>) {
  // CHECK-DAG: %[[LAST_ROW:.*]] = mair.Const dense<[4, 0]> : tensor<2xi64>

  // A dynamic_slice is a Slice whose offsets are computed.
  // CHECK:      %[[OFFSETS:.*]] = mair.ConcatV2
  // CHECK-NEXT: mair.Slice(%arg0, %[[OFFSETS]], {{.*}} -> tensor<2x4xf32>
  %0 = stablehlo.dynamic_slice %x, %row, %row, sizes = [2, 4]
      : (tensor<5x4xf32>, tensor<i32>, tensor<i32>) -> tensor<2x4xf32>

  // Equal starts are clamped by the compiler, and their slice is broadcast.
  // CHECK-NEXT: mair.Slice(%arg0, %[[LAST_ROW]], {{.*}} -> tensor<1x4xf32>
  // CHECK-NEXT: mair.BroadcastTo({{.*}} -> tensor<900x4xf32>
  // CHECK-NEXT: return
  %nine = stablehlo.constant dense<9> : tensor<900xi32>
  %1 = "stablehlo.gather"(%x, %nine) {
    dimension_numbers = #stablehlo.gather<
      offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
    slice_sizes = array<i64: 1, 4>
  } : (tensor<5x4xf32>, tensor<900xi32>) -> tensor<900x4xf32>
  return %0, %1 : tensor<2x4xf32>, tensor<900x4xf32>
}
