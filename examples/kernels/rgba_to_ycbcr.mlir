// RGBA to 4:4:4 YCbCr planes.
func.func @kernel(%rgba: memref<1024xi8>, %luma: memref<256xi8>, %cb: memref<256xi8>, %cr: memref<256xi8>) {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %c16 = arith.constant 16 : index
  %c4 = arith.constant 4 : index
  %c66_16xi32 = arith.constant dense<66> : vector<16xi32>
  %c129_16xi32 = arith.constant dense<129> : vector<16xi32>
  %c25_16xi32 = arith.constant dense<25> : vector<16xi32>
  %c128_16xi32 = arith.constant dense<128> : vector<16xi32>
  %c8_16xi32 = arith.constant dense<8> : vector<16xi32>
  %c16_16xi32 = arith.constant dense<16> : vector<16xi32>
  %cm38_16xi32 = arith.constant dense<-38> : vector<16xi32>
  %cm74_16xi32 = arith.constant dense<-74> : vector<16xi32>
  %c112_16xi32 = arith.constant dense<112> : vector<16xi32>
  %cm94_16xi32 = arith.constant dense<-94> : vector<16xi32>
  %cm18_16xi32 = arith.constant dense<-18> : vector<16xi32>
  scf.for %i = %c0 to %c256 step %c16 {
    %6 = arith.muli %i, %c4 : index
    %7 = vector.load %rgba[%6] : memref<1024xi8>, vector<64xi8>
    %8 = vector.shuffle %7, %7 [0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60] : vector<64xi8>, vector<64xi8>
    %9 = arith.extui %8 : vector<16xi8> to vector<16xi32>
    %10 = vector.shuffle %7, %7 [1, 5, 9, 13, 17, 21, 25, 29, 33, 37, 41, 45, 49, 53, 57, 61] : vector<64xi8>, vector<64xi8>
    %11 = arith.extui %10 : vector<16xi8> to vector<16xi32>
    %12 = vector.shuffle %7, %7 [2, 6, 10, 14, 18, 22, 26, 30, 34, 38, 42, 46, 50, 54, 58, 62] : vector<64xi8>, vector<64xi8>
    %13 = arith.extui %12 : vector<16xi8> to vector<16xi32>
    %15 = arith.muli %9, %c66_16xi32 : vector<16xi32>
    %17 = arith.muli %11, %c129_16xi32 : vector<16xi32>
    %18 = arith.addi %15, %17 : vector<16xi32>
    %20 = arith.muli %13, %c25_16xi32 : vector<16xi32>
    %21 = arith.addi %18, %20 : vector<16xi32>
    %23 = arith.addi %21, %c128_16xi32 : vector<16xi32>
    %25 = arith.shrsi %23, %c8_16xi32 : vector<16xi32>
    %27 = arith.addi %25, %c16_16xi32 : vector<16xi32>
    %28 = arith.trunci %27 : vector<16xi32> to vector<16xi8>
    vector.store %28, %luma[%i] : memref<256xi8>, vector<16xi8>
    %30 = arith.muli %9, %cm38_16xi32 : vector<16xi32>
    %32 = arith.muli %11, %cm74_16xi32 : vector<16xi32>
    %33 = arith.addi %30, %32 : vector<16xi32>
    %35 = arith.muli %13, %c112_16xi32 : vector<16xi32>
    %36 = arith.addi %33, %35 : vector<16xi32>
    %37 = arith.addi %36, %c128_16xi32 : vector<16xi32>
    %38 = arith.shrsi %37, %c8_16xi32 : vector<16xi32>
    %39 = arith.addi %38, %c128_16xi32 : vector<16xi32>
    %40 = arith.trunci %39 : vector<16xi32> to vector<16xi8>
    vector.store %40, %cb[%i] : memref<256xi8>, vector<16xi8>
    %41 = arith.muli %9, %c112_16xi32 : vector<16xi32>
    %43 = arith.muli %11, %cm94_16xi32 : vector<16xi32>
    %44 = arith.addi %41, %43 : vector<16xi32>
    %46 = arith.muli %13, %cm18_16xi32 : vector<16xi32>
    %47 = arith.addi %44, %46 : vector<16xi32>
    %48 = arith.addi %47, %c128_16xi32 : vector<16xi32>
    %49 = arith.shrsi %48, %c8_16xi32 : vector<16xi32>
    %50 = arith.addi %49, %c128_16xi32 : vector<16xi32>
    %51 = arith.trunci %50 : vector<16xi32> to vector<16xi8>
    vector.store %51, %cr[%i] : memref<256xi8>, vector<16xi8>
  }
  return
}
