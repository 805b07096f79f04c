// A Q15 filter of 24 taps, eight outputs at a time.
func.func @kernel(%x: memref<152xi16>, %taps: memref<24xi16>, %y: memref<128xi16>) {
  %c0 = arith.constant 0 : index
  %c128 = arith.constant 128 : index
  %c8 = arith.constant 8 : index
  %c0_8xi32 = arith.constant dense<0> : vector<8xi32>
  %c24 = arith.constant 24 : index
  %c1 = arith.constant 1 : index
  %c16384_8xi64 = arith.constant dense<16384> : vector<8xi64>
  %c15_8xi64 = arith.constant dense<15> : vector<8xi64>
  %cm32768_8xi64 = arith.constant dense<-32768> : vector<8xi64>
  %c32767_8xi64 = arith.constant dense<32767> : vector<8xi64>
  scf.for %i = %c0 to %c128 step %c8 {
    %8:1 = scf.for %k = %c0 to %c24 step %c1 iter_args(%k_acc0 = %c0_8xi32) -> (vector<8xi32>) {
      %9 = arith.addi %i, %k : index
      %10 = vector.load %x[%9] : memref<152xi16>, vector<8xi16>
      %11 = arith.extsi %10 : vector<8xi16> to vector<8xi32>
      %12 = memref.load %taps[%k] : memref<24xi16>
      %13 = arith.extsi %12 : i16 to i32
      %14 = vector.broadcast %13 : i32 to vector<8xi32>
      %15 = arith.muli %11, %14 : vector<8xi32>
      %16 = arith.addi %k_acc0, %15 : vector<8xi32>
      scf.yield %16 : vector<8xi32>
    }
    %17 = arith.extsi %8#0 : vector<8xi32> to vector<8xi64>
    %19 = arith.addi %17, %c16384_8xi64 : vector<8xi64>
    %21 = arith.shrsi %19, %c15_8xi64 : vector<8xi64>
    %23 = arith.maxsi %21, %cm32768_8xi64 : vector<8xi64>
    %25 = arith.minsi %23, %c32767_8xi64 : vector<8xi64>
    %26 = arith.trunci %25 : vector<8xi64> to vector<8xi16>
    vector.store %26, %y[%i] : memref<128xi16>, vector<8xi16>
  }
  return
}
