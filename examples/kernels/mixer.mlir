// Mixes two stereo streams with a Q8 gain each, and saturates.
func.func @kernel(%a: memref<512xi16>, %b: memref<512xi16>, %gain: memref<2xi8>, %out: memref<512xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  %c16 = arith.constant 16 : index
  %c8_16xi32 = arith.constant dense<8> : vector<16xi32>
  %cm32768_16xi32 = arith.constant dense<-32768> : vector<16xi32>
  %c32767_16xi32 = arith.constant dense<32767> : vector<16xi32>
  %2 = memref.load %gain[%c0] : memref<2xi8>
  %3 = arith.extui %2 : i8 to i32
  %4 = vector.broadcast %3 : i32 to vector<16xi32>
  %6 = memref.load %gain[%c1] : memref<2xi8>
  %7 = arith.extui %6 : i8 to i32
  %8 = vector.broadcast %7 : i32 to vector<16xi32>
  scf.for %i = %c0 to %c512 step %c16 {
    %12 = vector.load %a[%i] : memref<512xi16>, vector<16xi16>
    %13 = arith.extsi %12 : vector<16xi16> to vector<16xi32>
    %14 = arith.muli %13, %4 : vector<16xi32>
    %15 = vector.load %b[%i] : memref<512xi16>, vector<16xi16>
    %16 = arith.extsi %15 : vector<16xi16> to vector<16xi32>
    %17 = arith.muli %16, %8 : vector<16xi32>
    %18 = arith.addi %14, %17 : vector<16xi32>
    %20 = arith.shrsi %18, %c8_16xi32 : vector<16xi32>
    %22 = arith.maxsi %20, %cm32768_16xi32 : vector<16xi32>
    %24 = arith.minsi %22, %c32767_16xi32 : vector<16xi32>
    %25 = arith.trunci %24 : vector<16xi32> to vector<16xi16>
    vector.store %25, %out[%i] : memref<512xi16>, vector<16xi16>
  }
  return
}
