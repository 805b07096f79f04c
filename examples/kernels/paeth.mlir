// PNG's Paeth predictor on 16 bytes at a time.
func.func @kernel(%left: memref<256xi8>, %up: memref<256xi8>, %corner: memref<256xi8>, %out: memref<256xi8>) {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %c16 = arith.constant 16 : index
  scf.for %i = %c0 to %c256 step %c16 {
    %5 = vector.load %left[%i] : memref<256xi8>, vector<16xi8>
    %6 = vector.load %up[%i] : memref<256xi8>, vector<16xi8>
    %7 = vector.load %corner[%i] : memref<256xi8>, vector<16xi8>
    %8 = arith.extui %5 : vector<16xi8> to vector<16xi16>
    %9 = arith.extui %6 : vector<16xi8> to vector<16xi16>
    %10 = arith.extui %7 : vector<16xi8> to vector<16xi16>
    %11 = arith.addi %8, %9 : vector<16xi16>
    %12 = arith.subi %11, %10 : vector<16xi16>
    %13 = arith.subi %12, %8 : vector<16xi16>
    %14 = math.absi %13 : vector<16xi16>
    %15 = arith.subi %12, %9 : vector<16xi16>
    %16 = math.absi %15 : vector<16xi16>
    %17 = arith.subi %12, %10 : vector<16xi16>
    %18 = math.absi %17 : vector<16xi16>
    %19 = arith.cmpi sle, %14, %16 : vector<16xi16>
    %20 = arith.cmpi sle, %14, %18 : vector<16xi16>
    %21 = arith.andi %19, %20 : vector<16xi1>
    %22 = arith.cmpi sle, %16, %18 : vector<16xi16>
    %23 = arith.select %22, %6, %7 : vector<16xi1>, vector<16xi8>
    %24 = arith.select %21, %5, %23 : vector<16xi1>, vector<16xi8>
    vector.store %24, %out[%i] : memref<256xi8>, vector<16xi8>
  }
  return
}
