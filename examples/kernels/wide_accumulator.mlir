// A dot product of bytes whose accumulator has a lane for each product.
func.func @kernel(%a: memref<512xi8>, %b: memref<512xi8>, %out: memref<1xi32>) {
  %c0_16xi32 = arith.constant dense<0> : vector<16xi32>
  %c0 = arith.constant 0 : index
  %c512 = arith.constant 512 : index
  %c16 = arith.constant 16 : index
  %5:1 = scf.for %i = %c0 to %c512 step %c16 iter_args(%i_acc0 = %c0_16xi32) -> (vector<16xi32>) {
    %6 = vector.load %a[%i] : memref<512xi8>, vector<16xi8>
    %7 = arith.extsi %6 : vector<16xi8> to vector<16xi32>
    %8 = vector.load %b[%i] : memref<512xi8>, vector<16xi8>
    %9 = arith.extsi %8 : vector<16xi8> to vector<16xi32>
    %10 = arith.muli %7, %9 : vector<16xi32>
    %11 = arith.addi %i_acc0, %10 : vector<16xi32>
    scf.yield %11 : vector<16xi32>
  }
  %12 = vector.reduction <add>, %5#0 : vector<16xi32> into i32
  memref.store %12, %out[%c0] : memref<1xi32>
  return
}
