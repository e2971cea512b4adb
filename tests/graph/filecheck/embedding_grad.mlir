// A scatter drops the ids that are out of range, so they go to a spare row that is then cut off.
// Nothing is added to a table of zeros.

// CHECK:      %[[SPARE:.*]] = mair.Const dense<1000> : tensor<i32>
// CHECK:      %[[IDS:.*]] = mair.SelectV2(%{{.*}}, %arg0, %[[SPARE]])
// CHECK-NEXT: %[[SUM:.*]] = mair.EmbeddingDenseGrad(%arg1, %[[IDS]])
// CHECK-SAME:     {num_weights = 1001 : i64, padding_idx = 1000 : i64}
// CHECK-NEXT: %[[TABLE:.*]] = mair.Slice(%[[SUM]], {{.*}} -> tensor<1000x64xf16>
// CHECK-NEXT: return %[[TABLE]]
func.func @main(%ids: tensor<8xi32>, %grad: tensor<8x64xf16>) -> tensor<1000x64xf16> {
  %zeros = stablehlo.constant dense<0.0> : tensor<1000x64xf16>
  %0 = "stablehlo.scatter"(%zeros, %ids, %grad) ({
  ^bb0(%a: tensor<f16>, %b: tensor<f16>):
    %sum = stablehlo.add %a, %b : tensor<f16>
    stablehlo.return %sum : tensor<f16>
  }) {
    scatter_dimension_numbers = #stablehlo.scatter<
      update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0],
      index_vector_dim = 1>
  } : (tensor<1000x64xf16>, tensor<8xi32>, tensor<8x64xf16>) -> tensor<1000x64xf16>
  return %0 : tensor<1000x64xf16>
}
