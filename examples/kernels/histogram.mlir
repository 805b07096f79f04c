// A histogram of bytes.
func.func @kernel(%data: memref<600xi8>, %counts: memref<256xi32>) {
  %c0 = arith.constant 0 : index
  %c600 = arith.constant 600 : index
  %c1 = arith.constant 1 : index
  %c1_i32 = arith.constant 1 : i32
  scf.for %i = %c0 to %c600 step %c1 {
    %5 = memref.load %data[%i] : memref<600xi8>
    %6 = arith.index_castui %5 : i8 to index
    %7 = memref.load %counts[%6] : memref<256xi32>
    %9 = arith.addi %7, %c1_i32 : i32
    memref.store %9, %counts[%6] : memref<256xi32>
  }
  return
}
