// Counts the bytes that start a UTF-8 sequence, and the newlines.
func.func @kernel(%text: memref<1024xi8>, %out: memref<2xi32>) {
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1024 = arith.constant 1024 : index
  %c32 = arith.constant 32 : index
  %cm64_32xi8 = arith.constant dense<-64> : vector<32xi8>
  %cm128_32xi8 = arith.constant dense<-128> : vector<32xi8>
  %c10_32xi8 = arith.constant dense<10> : vector<32xi8>
  %c1 = arith.constant 1 : index
  %5:2 = scf.for %i = %c0 to %c1024 step %c32 iter_args(%i_acc0 = %c0_i32, %i_acc1 = %c0_i32) -> (i32, i32) {
    %6 = vector.load %text[%i] : memref<1024xi8>, vector<32xi8>
    %8 = arith.andi %6, %cm64_32xi8 : vector<32xi8>
    %10 = arith.cmpi ne, %8, %cm128_32xi8 : vector<32xi8>
    %11 = arith.extui %10 : vector<32xi1> to vector<32xi32>
    %12 = vector.reduction <add>, %11 : vector<32xi32> into i32
    %13 = arith.addi %i_acc0, %12 : i32
    %15 = arith.cmpi eq, %6, %c10_32xi8 : vector<32xi8>
    %16 = vector.bitcast %15 : vector<32xi1> to vector<1xi32>
    %17 = vector.extract %16[0] : i32 from vector<1xi32>
    %18 = math.ctpop %17 : i32
    %19 = arith.addi %i_acc1, %18 : i32
    scf.yield %13, %19 : i32, i32
  }
  memref.store %5#0, %out[%c0] : memref<2xi32>
  memref.store %5#1, %out[%c1] : memref<2xi32>
  return
}
