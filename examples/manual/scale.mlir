// Multiplies a matrix by a number, and gives the sum of its elements.
func.func @scale(%matrix: memref<2x2xi32>, %by: i32) -> i32 {
  %zero = arith.constant 0 : index
  %old = vector.load %matrix[%zero, %zero] : memref<2x2xi32>, vector<2x2xi32>
  %factors = vector.broadcast %by : i32 to vector<2x2xi32>
  %new = arith.muli %old, %factors : vector<2x2xi32>
  vector.store %new, %matrix[%zero, %zero] : memref<2x2xi32>, vector<2x2xi32>
  %flat = vector.shape_cast %new : vector<2x2xi32> to vector<4xi32>
  %sum = vector.reduction <add>, %flat : vector<4xi32> into i32
  return %sum : i32
}
