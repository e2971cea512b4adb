// Small constants fold, broadcasts go last, and what moves nothing disappears.

// CHECK-DAG:  %[[FOLDED:.*]] = mair.Const dense<[1.000000e+00, 1.000000e+00, 2.000000e+00, 2.000000e+00]> : tensor<4xbf16>
// CHECK-DAG:  %[[BLOB:.*]] = mair.Const dense<[7, -1]> : tensor<2xi32>
// CHECK-NOT:  mair.{{Transpose|Cast|Reshape}}
// CHECK:      %[[SQUARE:.*]] = mair.Mul(%arg1, %arg1) : (tensor<3xi32>, tensor<3xi32>)
// CHECK-NEXT: %[[WIDE:.*]] = mair.BroadcastTo(%[[SQUARE]],
// CHECK-NEXT: %[[FLAT:.*]] = mair.Reshape(%arg0, {{.*}} -> tensor<2x3x1xi8>
// CHECK-NEXT: %[[SUM:.*]] = mair.ReduceSum(%[[WIDE]],
// CHECK-NEXT: return %[[FOLDED]], %arg0, %[[WIDE]], %[[FLAT]], %[[SUM]], %[[BLOB]]
func.func @main(%x: tensor<2x1x3xi8>, %v: tensor<3xi32>) -> (
    tensor<4xbf16>, tensor<2x1x3xi8>, tensor<500x3xi32>, tensor<2x3x1xi8>, tensor<3xi32>,
    tensor<2xi32>) {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %0 = stablehlo.iota dim = 0 : tensor<4xi32>
  %1 = stablehlo.clamp %one, %0, %two : (tensor<i32>, tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  %2 = stablehlo.convert %1 : (tensor<4xi32>) -> tensor<4xbf16>

  %3 = stablehlo.transpose %x, dims = [2, 1, 0] : (tensor<2x1x3xi8>) -> tensor<3x1x2xi8>
  %4 = stablehlo.transpose %3, dims = [2, 1, 0] : (tensor<3x1x2xi8>) -> tensor<2x1x3xi8>
  %5 = stablehlo.convert %4 : (tensor<2x1x3xi8>) -> tensor<2x1x3xui32>
  %6 = stablehlo.convert %5 : (tensor<2x1x3xui32>) -> tensor<2x1x3xi8>

  %7 = stablehlo.broadcast_in_dim %v, dims = [1] : (tensor<3xi32>) -> tensor<500x3xi32>
  %8 = stablehlo.multiply %7, %7 : tensor<500x3xi32>

  %9 = stablehlo.transpose %x, dims = [0, 2, 1] : (tensor<2x1x3xi8>) -> tensor<2x3x1xi8>

  %zero = stablehlo.subtract %one, %one : tensor<i32>
  %10 = stablehlo.reduce(%8 init: %zero) across dimensions = [0]
      : (tensor<500x3xi32>, tensor<i32>) -> tensor<3xi32>
    reducer(%a: tensor<i32>, %b: tensor<i32>) {
      %sum = stablehlo.add %b, %a : tensor<i32>
      stablehlo.return %sum : tensor<i32>
    }

  %11 = stablehlo.constant dense_resource<blob> : tensor<2xi32>
  return %2, %6, %8, %9, %10, %11
      : tensor<4xbf16>, tensor<2x1x3xi8>, tensor<500x3xi32>, tensor<2x3x1xi8>, tensor<3xi32>,
        tensor<2xi32>
}

{-# dialect_resources: {builtin: {blob: "0x0400000007000000FFFFFFFF"}} #-}
