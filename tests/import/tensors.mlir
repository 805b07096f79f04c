// Tensors in signatures and loops, with `linalg` and elementwise ops on them.
func.func private @square(%t: tensor<?x3xi32>) -> tensor<?x3xi32> {
  %squares = arith.muli %t, %t : tensor<?x3xi32>
  return %squares : tensor<?x3xi32>
}
func.func @kernel(%x: memref<2x3xi32>, %out: memref<4x4xi32>, %sums: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %t = bufferization.to_tensor %x restrict : memref<2x3xi32> to tensor<2x3xi32>
  %any = tensor.cast %t : tensor<2x3xi32> to tensor<?x3xi32>
  %fourth = scf.for %i = %c0 to %c2 step %c1 iter_args(%power = %any) -> tensor<?x3xi32> {
    %next = func.call @square(%power) : (tensor<?x3xi32>) -> tensor<?x3xi32>
    scf.yield %next : tensor<?x3xi32>
  }
  %known = tensor.cast %fourth : tensor<?x3xi32> to tensor<2x3xi32>
  %table = arith.constant dense<[[1, 2, 3]]> : tensor<1x3xi32>
  %stacked = tensor.concat dim(0) %known, %table : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<3x3xi32>
  %padded = tensor.pad %stacked low[1, 0] high[0, 1] {
  ^fill(%i: index, %j: index):
    tensor.yield %seven : i32
  } : tensor<3x3xi32> to tensor<4x4xi32>
  %corner = tensor.extract %t[%c1, %c2] : tensor<2x3xi32>
  %marked = tensor.insert %corner into %padded[%c0, %c0] : tensor<4x4xi32>
  %zeros = arith.constant dense<0> : tensor<4xi32>
  %rows = linalg.reduce { arith.addi } ins(%marked : tensor<4x4xi32>) outs(%zeros : tensor<4xi32>) dimensions = [1]
  bufferization.materialize_in_destination %marked in writable %out : (tensor<4x4xi32>, memref<4x4xi32>) -> ()
  bufferization.materialize_in_destination %rows in writable %sums : (tensor<4xi32>, memref<4xi32>) -> ()
  return
}
