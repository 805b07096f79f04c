// Sobel edge strength: the saturated sum of two absolute gradients.
func.func @kernel(%src: memref<10x50xi8>, %dst: memref<8x48xi8>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c48 = arith.constant 48 : index
  %c16 = arith.constant 16 : index
  %c2 = arith.constant 2 : index
  %c1_16xi16 = arith.constant dense<1> : vector<16xi16>
  %c2_16xi16 = arith.constant dense<2> : vector<16xi16>
  %c255_16xi16 = arith.constant dense<255> : vector<16xi16>
  scf.for %y = %c0 to %c8 step %c1 {
    scf.for %x = %c0 to %c48 step %c16 {
      %8 = vector.load %src[%y, %x] : memref<10x50xi8>, vector<16xi8>
      %9 = arith.extui %8 : vector<16xi8> to vector<16xi16>
      %10 = arith.addi %x, %c1 : index
      %11 = vector.load %src[%y, %10] : memref<10x50xi8>, vector<16xi8>
      %12 = arith.extui %11 : vector<16xi8> to vector<16xi16>
      %14 = arith.addi %x, %c2 : index
      %15 = vector.load %src[%y, %14] : memref<10x50xi8>, vector<16xi8>
      %16 = arith.extui %15 : vector<16xi8> to vector<16xi16>
      %17 = arith.addi %y, %c1 : index
      %18 = vector.load %src[%17, %x] : memref<10x50xi8>, vector<16xi8>
      %19 = arith.extui %18 : vector<16xi8> to vector<16xi16>
      %20 = vector.load %src[%17, %10] : memref<10x50xi8>, vector<16xi8>
      %21 = arith.extui %20 : vector<16xi8> to vector<16xi16>
      %22 = vector.load %src[%17, %14] : memref<10x50xi8>, vector<16xi8>
      %23 = arith.extui %22 : vector<16xi8> to vector<16xi16>
      %24 = arith.addi %y, %c2 : index
      %25 = vector.load %src[%24, %x] : memref<10x50xi8>, vector<16xi8>
      %26 = arith.extui %25 : vector<16xi8> to vector<16xi16>
      %27 = vector.load %src[%24, %10] : memref<10x50xi8>, vector<16xi8>
      %28 = arith.extui %27 : vector<16xi8> to vector<16xi16>
      %29 = vector.load %src[%24, %14] : memref<10x50xi8>, vector<16xi8>
      %30 = arith.extui %29 : vector<16xi8> to vector<16xi16>
      %32 = arith.shli %23, %c1_16xi16 : vector<16xi16>
      %33 = arith.addi %16, %32 : vector<16xi16>
      %34 = arith.addi %33, %30 : vector<16xi16>
      %35 = arith.shli %19, %c1_16xi16 : vector<16xi16>
      %36 = arith.addi %9, %35 : vector<16xi16>
      %37 = arith.addi %36, %26 : vector<16xi16>
      %38 = arith.subi %34, %37 : vector<16xi16>
      %39 = arith.subi %26, %9 : vector<16xi16>
      %40 = arith.subi %28, %12 : vector<16xi16>
      %42 = arith.muli %40, %c2_16xi16 : vector<16xi16>
      %43 = arith.addi %39, %42 : vector<16xi16>
      %44 = arith.subi %30, %16 : vector<16xi16>
      %45 = arith.addi %43, %44 : vector<16xi16>
      %46 = math.absi %38 : vector<16xi16>
      %47 = math.absi %45 : vector<16xi16>
      %48 = arith.addi %46, %47 : vector<16xi16>
      %50 = arith.cmpi sgt, %48, %c255_16xi16 : vector<16xi16>
      %51 = arith.select %50, %c255_16xi16, %48 : vector<16xi1>, vector<16xi16>
      %52 = arith.trunci %51 : vector<16xi16> to vector<16xi8>
      vector.store %52, %dst[%y, %x] : memref<8x48xi8>, vector<16xi8>
    }
  }
  return
}
