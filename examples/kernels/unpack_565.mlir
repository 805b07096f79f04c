// RGB565 pixels to RGBA8888.
func.func @kernel(%src: memref<256xi16>, %dst: memref<1024xi8>) {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %c16 = arith.constant 16 : index
  %c11_16xi16 = arith.constant dense<11> : vector<16xi16>
  %c5_16xi16 = arith.constant dense<5> : vector<16xi16>
  %c63_16xi16 = arith.constant dense<63> : vector<16xi16>
  %c31_16xi16 = arith.constant dense<31> : vector<16xi16>
  %c3_16xi16 = arith.constant dense<3> : vector<16xi16>
  %c2_16xi16 = arith.constant dense<2> : vector<16xi16>
  %c4_16xi16 = arith.constant dense<4> : vector<16xi16>
  %cm1_16xi8 = arith.constant dense<-1> : vector<16xi8>
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c256 step %c16 {
    %5 = vector.load %src[%i] : memref<256xi16>, vector<16xi16>
    %7 = arith.shrui %5, %c11_16xi16 : vector<16xi16>
    %9 = arith.shrui %5, %c5_16xi16 : vector<16xi16>
    %11 = arith.andi %9, %c63_16xi16 : vector<16xi16>
    %13 = arith.andi %5, %c31_16xi16 : vector<16xi16>
    %15 = arith.shli %7, %c3_16xi16 : vector<16xi16>
    %17 = arith.shrui %7, %c2_16xi16 : vector<16xi16>
    %18 = arith.ori %15, %17 : vector<16xi16>
    %19 = arith.trunci %18 : vector<16xi16> to vector<16xi8>
    %20 = arith.shli %11, %c2_16xi16 : vector<16xi16>
    %22 = arith.shrui %11, %c4_16xi16 : vector<16xi16>
    %23 = arith.ori %20, %22 : vector<16xi16>
    %24 = arith.trunci %23 : vector<16xi16> to vector<16xi8>
    %25 = arith.shli %13, %c3_16xi16 : vector<16xi16>
    %26 = arith.shrui %13, %c2_16xi16 : vector<16xi16>
    %27 = arith.ori %25, %26 : vector<16xi16>
    %28 = arith.trunci %27 : vector<16xi16> to vector<16xi8>
    %30 = vector.shuffle %19, %28 [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31] : vector<16xi8>, vector<16xi8>
    %31 = vector.shuffle %24, %cm1_16xi8 [0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31] : vector<16xi8>, vector<16xi8>
    %32 = vector.shuffle %30, %31 [0, 32, 1, 33, 2, 34, 3, 35, 4, 36, 5, 37, 6, 38, 7, 39, 8, 40, 9, 41, 10, 42, 11, 43, 12, 44, 13, 45, 14, 46, 15, 47, 16, 48, 17, 49, 18, 50, 19, 51, 20, 52, 21, 53, 22, 54, 23, 55, 24, 56, 25, 57, 26, 58, 27, 59, 28, 60, 29, 61, 30, 62, 31, 63] : vector<32xi8>, vector<32xi8>
    %34 = arith.muli %i, %c4 : index
    vector.store %32, %dst[%34] : memref<1024xi8>, vector<64xi8>
  }
  return
}
