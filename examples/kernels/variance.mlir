// The sum and the sum of squares of the differences of two 16x32 blocks.
func.func @kernel(%a: memref<16x32xi8>, %b: memref<16x32xi8>, %out: memref<2xi32>) {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %c1 = arith.constant 1 : index
  %5:2 = scf.for %y = %c0 to %c16 step %c1 iter_args(%y_acc0 = %c0_i32, %y_acc1 = %c0_i32) -> (i32, i32) {
    %6 = vector.load %a[%y, %c0] : memref<16x32xi8>, vector<32xi8>
    %7 = arith.extui %6 : vector<32xi8> to vector<32xi32>
    %8 = vector.load %b[%y, %c0] : memref<16x32xi8>, vector<32xi8>
    %9 = arith.extui %8 : vector<32xi8> to vector<32xi32>
    %10 = arith.subi %7, %9 : vector<32xi32>
    %11 = vector.reduction <add>, %10 : vector<32xi32> into i32
    %12 = arith.addi %y_acc0, %11 : i32
    %13 = arith.muli %10, %10 : vector<32xi32>
    %14 = vector.reduction <add>, %13 : vector<32xi32> into i32
    %15 = arith.addi %y_acc1, %14 : i32
    scf.yield %12, %15 : i32, i32
  }
  memref.store %5#0, %out[%c0] : memref<2xi32>
  memref.store %5#1, %out[%c1] : memref<2xi32>
  return
}
