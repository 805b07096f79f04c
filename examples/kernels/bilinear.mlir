// Bilinear chroma interpolation with weights in eighths.
func.func @kernel(%src: memref<17x24xi8>, %frac: memref<2xi8>, %dst: memref<16x16xi8>) {
  %c0 = arith.constant 0 : index
  %c7_i32 = arith.constant 7 : i32
  %c1 = arith.constant 1 : index
  %c8_i32 = arith.constant 8 : i32
  %c16 = arith.constant 16 : index
  %c32_16xi32 = arith.constant dense<32> : vector<16xi32>
  %c6_16xi32 = arith.constant dense<6> : vector<16xi32>
  %2 = memref.load %frac[%c0] : memref<2xi8>
  %3 = arith.extui %2 : i8 to i32
  %5 = arith.andi %3, %c7_i32 : i32
  %7 = memref.load %frac[%c1] : memref<2xi8>
  %8 = arith.extui %7 : i8 to i32
  %9 = arith.andi %8, %c7_i32 : i32
  %11 = arith.subi %c8_i32, %5 : i32
  %12 = arith.subi %c8_i32, %9 : i32
  %13 = arith.muli %11, %12 : i32
  %14 = arith.muli %5, %12 : i32
  %15 = arith.muli %11, %9 : i32
  %16 = arith.muli %5, %9 : i32
  %17 = vector.broadcast %13 : i32 to vector<16xi32>
  %18 = vector.broadcast %14 : i32 to vector<16xi32>
  %19 = vector.broadcast %15 : i32 to vector<16xi32>
  %20 = vector.broadcast %16 : i32 to vector<16xi32>
  scf.for %y = %c0 to %c16 step %c1 {
    %23 = vector.load %src[%y, %c0] : memref<17x24xi8>, vector<16xi8>
    %24 = arith.extui %23 : vector<16xi8> to vector<16xi32>
    %25 = arith.muli %24, %17 : vector<16xi32>
    %26 = vector.load %src[%y, %c1] : memref<17x24xi8>, vector<16xi8>
    %27 = arith.extui %26 : vector<16xi8> to vector<16xi32>
    %28 = arith.muli %27, %18 : vector<16xi32>
    %29 = arith.addi %25, %28 : vector<16xi32>
    %30 = arith.addi %y, %c1 : index
    %31 = vector.load %src[%30, %c0] : memref<17x24xi8>, vector<16xi8>
    %32 = arith.extui %31 : vector<16xi8> to vector<16xi32>
    %33 = arith.muli %32, %19 : vector<16xi32>
    %34 = arith.addi %29, %33 : vector<16xi32>
    %35 = vector.load %src[%30, %c1] : memref<17x24xi8>, vector<16xi8>
    %36 = arith.extui %35 : vector<16xi8> to vector<16xi32>
    %37 = arith.muli %36, %20 : vector<16xi32>
    %38 = arith.addi %34, %37 : vector<16xi32>
    %40 = arith.addi %38, %c32_16xi32 : vector<16xi32>
    %42 = arith.shrui %40, %c6_16xi32 : vector<16xi32>
    %43 = arith.trunci %42 : vector<16xi32> to vector<16xi8>
    vector.store %43, %dst[%y, %c0] : memref<16x16xi8>, vector<16xi8>
  }
  return
}
