// Ops that upstream takes apart before it bufferizes them. The softmax of equal numbers is exact.
// CALL: --arg '[[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14, 15]]' --arg '[[7, 7], [-2, -2]]'
func.func @kernel(%x: tensor<3x5xi32>, %y: tensor<2x2xf32>) -> (tensor<2x3x2x2xi32>, tensor<3x5xi32>, tensor<2x2xf32>) {
  %pad = arith.constant -1 : i32
  %tiles = tensor.empty() : tensor<2x3x2x2xi32>
  %packed = linalg.pack %x padding_value(%pad : i32) inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %tiles
    : tensor<3x5xi32> -> tensor<2x3x2x2xi32>
  %rows = tensor.empty() : tensor<3x5xi32>
  %unpacked = linalg.unpack %packed inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %rows
    : tensor<2x3x2x2xi32> -> tensor<3x5xi32>
  %empty = tensor.empty() : tensor<2x2xf32>
  %shares = linalg.softmax dimension(1) ins(%y : tensor<2x2xf32>) outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %packed, %unpacked, %shares : tensor<2x3x2x2xi32>, tensor<3x5xi32>, tensor<2x2xf32>
}
