// Dequantizes bytes, scales and offsets them, and applies a leaky ReLU.
func.func @kernel(%q: memref<256xi8>, %p: memref<2xf32>, %out: memref<256xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %c16 = arith.constant 16 : index
  %c128_16xi32 = arith.constant dense<128> : vector<16xi32>
  %16 = arith.constant dense<0.0> : vector<16xf32>
  %18 = arith.constant dense<0.125> : vector<16xf32>
  %2 = memref.load %p[%c0] : memref<2xf32>
  %3 = vector.broadcast %2 : f32 to vector<16xf32>
  %5 = memref.load %p[%c1] : memref<2xf32>
  %6 = vector.broadcast %5 : f32 to vector<16xf32>
  scf.for %i = %c0 to %c256 step %c16 {
    %10 = vector.load %q[%i] : memref<256xi8>, vector<16xi8>
    %11 = arith.extui %10 : vector<16xi8> to vector<16xi32>
    %13 = arith.subi %11, %c128_16xi32 : vector<16xi32>
    %14 = arith.sitofp %13 : vector<16xi32> to vector<16xf32>
    %15 = math.fma %14, %3, %6 : vector<16xf32>
    %17 = arith.cmpf olt, %15, %16 : vector<16xf32>
    %19 = arith.mulf %15, %18 : vector<16xf32>
    %20 = arith.select %17, %19, %15 : vector<16xi1>, vector<16xf32>
    vector.store %20, %out[%i] : memref<256xf32>, vector<16xf32>
  }
  return
}
