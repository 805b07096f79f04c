// The rounded mean of two rows of bytes, spelt out in 32-bit lanes so that nothing overflows.
//
//   rappel compile examples/average.mlir --target neon
//   rappel run examples/average.mlir --target neon
func.func @average(%a: memref<16xi8>, %b: memref<16xi8>, %mean: memref<16xi8>) {
  %start = arith.constant 0 : index
  %one = arith.constant dense<1> : vector<16xi32>
  %x = vector.load %a[%start] : memref<16xi8>, vector<16xi8>
  %y = vector.load %b[%start] : memref<16xi8>, vector<16xi8>
  %wide_x = arith.extui %x : vector<16xi8> to vector<16xi32>
  %wide_y = arith.extui %y : vector<16xi8> to vector<16xi32>
  %sum = arith.addi %wide_x, %wide_y : vector<16xi32>
  %rounded = arith.addi %sum, %one : vector<16xi32>
  %half = arith.shrui %rounded, %one : vector<16xi32>
  %narrow = arith.trunci %half : vector<16xi32> to vector<16xi8>
  vector.store %narrow, %mean[%start] : memref<16xi8>, vector<16xi8>
  return
}
