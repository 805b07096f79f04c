// A depthwise convolution of three taps over 16 channels, with a zero point.
func.func @kernel(%x: memref<34x16xi8>, %w: memref<3x16xi8>, %bias: memref<16xi32>, %y: memref<32x16xi8>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %c1 = arith.constant 1 : index
  %c128_16xi32 = arith.constant dense<128> : vector<16xi32>
  %c2 = arith.constant 2 : index
  %c7_16xi32 = arith.constant dense<7> : vector<16xi32>
  %c0_16xi32 = arith.constant dense<0> : vector<16xi32>
  %c255_16xi32 = arith.constant dense<255> : vector<16xi32>
  scf.for %i = %c0 to %c32 step %c1 {
    %5 = vector.load %bias[%c0] : memref<16xi32>, vector<16xi32>
    %6 = vector.load %x[%i, %c0] : memref<34x16xi8>, vector<16xi8>
    %7 = arith.extui %6 : vector<16xi8> to vector<16xi32>
    %9 = arith.subi %7, %c128_16xi32 : vector<16xi32>
    %10 = vector.load %w[%c0, %c0] : memref<3x16xi8>, vector<16xi8>
    %11 = arith.extsi %10 : vector<16xi8> to vector<16xi32>
    %12 = arith.muli %9, %11 : vector<16xi32>
    %13 = arith.addi %5, %12 : vector<16xi32>
    %14 = arith.addi %i, %c1 : index
    %15 = vector.load %x[%14, %c0] : memref<34x16xi8>, vector<16xi8>
    %16 = arith.extui %15 : vector<16xi8> to vector<16xi32>
    %17 = arith.subi %16, %c128_16xi32 : vector<16xi32>
    %18 = vector.load %w[%c1, %c0] : memref<3x16xi8>, vector<16xi8>
    %19 = arith.extsi %18 : vector<16xi8> to vector<16xi32>
    %20 = arith.muli %17, %19 : vector<16xi32>
    %21 = arith.addi %13, %20 : vector<16xi32>
    %23 = arith.addi %i, %c2 : index
    %24 = vector.load %x[%23, %c0] : memref<34x16xi8>, vector<16xi8>
    %25 = arith.extui %24 : vector<16xi8> to vector<16xi32>
    %26 = arith.subi %25, %c128_16xi32 : vector<16xi32>
    %27 = vector.load %w[%c2, %c0] : memref<3x16xi8>, vector<16xi8>
    %28 = arith.extsi %27 : vector<16xi8> to vector<16xi32>
    %29 = arith.muli %26, %28 : vector<16xi32>
    %30 = arith.addi %21, %29 : vector<16xi32>
    %32 = arith.shrsi %30, %c7_16xi32 : vector<16xi32>
    %33 = arith.addi %32, %c128_16xi32 : vector<16xi32>
    %35 = arith.maxsi %33, %c0_16xi32 : vector<16xi32>
    %37 = arith.minsi %35, %c255_16xi32 : vector<16xi32>
    %38 = arith.trunci %37 : vector<16xi32> to vector<16xi8>
    vector.store %38, %y[%i, %c0] : memref<32x16xi8>, vector<16xi8>
  }
  return
}
