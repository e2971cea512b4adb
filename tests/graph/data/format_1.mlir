// The source of format_1.air, which later versions must still read. Do not compile it again.
func.func @main(%table: tensor<5x3xf32>, %ids: tensor<4xi32>) -> (tensor<4x3xf32>, tensor<5x3xf32>) {
  %rows = "stablehlo.gather"(%table, %ids) {
    dimension_numbers = #stablehlo.gather<
      offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
    slice_sizes = array<i64: 1, 3>
  } : (tensor<5x3xf32>, tensor<4xi32>) -> tensor<4x3xf32>
  %added = "stablehlo.scatter"(%table, %ids, %rows) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {
    scatter_dimension_numbers = #stablehlo.scatter<
      update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0],
      index_vector_dim = 1>
  } : (tensor<5x3xf32>, tensor<4xi32>, tensor<4x3xf32>) -> tensor<5x3xf32>
  return %rows, %added : tensor<4x3xf32>, tensor<5x3xf32>
}
