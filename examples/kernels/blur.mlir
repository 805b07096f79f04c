// A 3x3 Gaussian blur of bytes, computed in 32 bits.
func.func @kernel(%src: memref<10x66xi8>, %dst: memref<8x64xi8>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c16 = arith.constant 16 : index
  %c2_16xi32 = arith.constant dense<2> : vector<16xi32>
  %c2 = arith.constant 2 : index
  %c8_16xi32 = arith.constant dense<8> : vector<16xi32>
  %c16_16xi32 = arith.constant dense<16> : vector<16xi32>
  scf.for %y = %c0 to %c8 step %c1 {
    scf.for %x = %c0 to %c64 step %c16 {
      %8 = vector.load %src[%y, %x] : memref<10x66xi8>, vector<16xi8>
      %9 = arith.extui %8 : vector<16xi8> to vector<16xi32>
      %10 = arith.addi %x, %c1 : index
      %11 = vector.load %src[%y, %10] : memref<10x66xi8>, vector<16xi8>
      %12 = arith.extui %11 : vector<16xi8> to vector<16xi32>
      %14 = arith.muli %12, %c2_16xi32 : vector<16xi32>
      %15 = arith.addi %9, %14 : vector<16xi32>
      %17 = arith.addi %x, %c2 : index
      %18 = vector.load %src[%y, %17] : memref<10x66xi8>, vector<16xi8>
      %19 = arith.extui %18 : vector<16xi8> to vector<16xi32>
      %20 = arith.addi %15, %19 : vector<16xi32>
      %21 = arith.addi %y, %c1 : index
      %22 = vector.load %src[%21, %x] : memref<10x66xi8>, vector<16xi8>
      %23 = arith.extui %22 : vector<16xi8> to vector<16xi32>
      %24 = vector.load %src[%21, %10] : memref<10x66xi8>, vector<16xi8>
      %25 = arith.extui %24 : vector<16xi8> to vector<16xi32>
      %26 = arith.muli %25, %c2_16xi32 : vector<16xi32>
      %27 = arith.addi %23, %26 : vector<16xi32>
      %28 = vector.load %src[%21, %17] : memref<10x66xi8>, vector<16xi8>
      %29 = arith.extui %28 : vector<16xi8> to vector<16xi32>
      %30 = arith.addi %27, %29 : vector<16xi32>
      %31 = arith.muli %30, %c2_16xi32 : vector<16xi32>
      %32 = arith.addi %20, %31 : vector<16xi32>
      %33 = arith.addi %y, %c2 : index
      %34 = vector.load %src[%33, %x] : memref<10x66xi8>, vector<16xi8>
      %35 = arith.extui %34 : vector<16xi8> to vector<16xi32>
      %36 = vector.load %src[%33, %10] : memref<10x66xi8>, vector<16xi8>
      %37 = arith.extui %36 : vector<16xi8> to vector<16xi32>
      %38 = arith.muli %37, %c2_16xi32 : vector<16xi32>
      %39 = arith.addi %35, %38 : vector<16xi32>
      %40 = vector.load %src[%33, %17] : memref<10x66xi8>, vector<16xi8>
      %41 = arith.extui %40 : vector<16xi8> to vector<16xi32>
      %42 = arith.addi %39, %41 : vector<16xi32>
      %43 = arith.addi %32, %42 : vector<16xi32>
      %45 = arith.addi %43, %c8_16xi32 : vector<16xi32>
      %47 = arith.divui %45, %c16_16xi32 : vector<16xi32>
      %48 = arith.trunci %47 : vector<16xi32> to vector<16xi8>
      vector.store %48, %dst[%y, %x] : memref<8x64xi8>, vector<16xi8>
    }
  }
  return
}
