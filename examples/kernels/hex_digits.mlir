// Bytes as hexadecimal digits.
func.func @kernel(%src: memref<256xi8>, %dst: memref<512xi8>) {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %c16 = arith.constant 16 : index
  %c4_16xi8 = arith.constant dense<4> : vector<16xi8>
  %c10_16xi8 = arith.constant dense<10> : vector<16xi8>
  %c48_16xi8 = arith.constant dense<48> : vector<16xi8>
  %c87_16xi8 = arith.constant dense<87> : vector<16xi8>
  %c15_16xi8 = arith.constant dense<15> : vector<16xi8>
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c256 step %c16 {
    %5 = vector.load %src[%i] : memref<256xi8>, vector<16xi8>
    %7 = arith.shrui %5, %c4_16xi8 : vector<16xi8>
    %9 = arith.cmpi ult, %7, %c10_16xi8 : vector<16xi8>
    %11 = arith.addi %7, %c48_16xi8 : vector<16xi8>
    %13 = arith.addi %7, %c87_16xi8 : vector<16xi8>
    %14 = arith.select %9, %11, %13 : vector<16xi1>, vector<16xi8>
    %16 = arith.andi %5, %c15_16xi8 : vector<16xi8>
    %17 = arith.cmpi ult, %16, %c10_16xi8 : vector<16xi8>
    %18 = arith.addi %16, %c48_16xi8 : vector<16xi8>
    %19 = arith.addi %16, %c87_16xi8 : vector<16xi8>
    %20 = arith.select %17, %18, %19 : vector<16xi1>, vector<16xi8>
    %21 = vector.shuffle %14, %20 [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31] : vector<16xi8>, vector<16xi8>
    %23 = arith.muli %i, %c2 : index
    vector.store %21, %dst[%23] : memref<512xi8>, vector<32xi8>
  }
  return
}
