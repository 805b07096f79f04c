// Globals of each form of data, with elements whose width is odd.
memref.global "private" constant @flags : memref<10xi1> = dense<[true, false, false, true, true, false, false, false, false, true]>
memref.global "private" constant @odd : memref<3xi24> = dense<[-1, 8388607, -8388608]>
memref.global "private" constant @wide : memref<2xi100> = dense<[-2, 633825300114114700748351602687]>
memref.global "private" constant @blob : memref<3xi16> = dense_resource<weights>
memref.global "private" constant @few : memref<2x3xi32> = sparse<[[1, 2], [0, 1]], [7, -9]>
memref.global "private" constant @signalling : memref<f32> = dense<0x7FA00001>
memref.global @counter : memref<2xi64> = dense<41> {alignment = 128}
memref.global "private" @scratch : memref<4xi13> = uninitialized

func.func @kernel(%x: memref<1xi16>, %out: memref<10xi64>, %bits: memref<10xi8>) {
  %flags = memref.get_global @flags : memref<10xi1>
  affine.for %i = 0 to 10 {
    %flag = affine.load %flags[%i] : memref<10xi1>
    %byte = arith.extui %flag : i1 to i8
    affine.store %byte, %bits[%i] : memref<10xi8>
  }
  %odd = memref.get_global @odd : memref<3xi24>
  %odd1 = affine.load %odd[1] : memref<3xi24>
  %odd2 = affine.load %odd[2] : memref<3xi24>
  %0 = arith.extsi %odd1 : i24 to i64
  %1 = arith.extsi %odd2 : i24 to i64
  %wide = memref.get_global @wide : memref<2xi100>
  %wide1 = affine.load %wide[1] : memref<2xi100>
  %shift = arith.constant 90 : i100
  %top = arith.shrsi %wide1, %shift : i100
  %2 = arith.trunci %top : i100 to i64
  %large = arith.constant -1237940039285380274899124224 : i100
  %large_top = arith.shrsi %large, %shift : i100
  %3 = arith.trunci %large_top : i100 to i64
  %blob = memref.get_global @blob : memref<3xi16>
  %blob2 = affine.load %blob[2] : memref<3xi16>
  %4 = arith.extsi %blob2 : i16 to i64
  %few = memref.get_global @few : memref<2x3xi32>
  %few01 = affine.load %few[0, 1] : memref<2x3xi32>
  %5 = arith.extsi %few01 : i32 to i64
  %signalling = memref.get_global @signalling : memref<f32>
  %nan = affine.load %signalling[] : memref<f32>
  %nan_bits = arith.bitcast %nan : f32 to i32
  %6 = arith.extui %nan_bits : i32 to i64
  %other_nan = arith.constant 0x7FF4000000000001 : f64
  %7 = arith.bitcast %other_nan : f64 to i64
  %counter = memref.get_global @counter : memref<2xi64>
  %8 = affine.load %counter[1] : memref<2xi64>
  %scratch = memref.get_global @scratch : memref<4xi13>
  %v = affine.load %x[0] : memref<1xi16>
  %narrow = arith.trunci %v : i16 to i13
  affine.store %narrow, %scratch[3] : memref<4xi13>
  %back = affine.load %scratch[3] : memref<4xi13>
  %9 = arith.extsi %back : i13 to i64
  %all = vector.from_elements %0, %1, %2, %3, %4, %5, %6, %7, %8, %9 : vector<10xi64>
  affine.vector_store %all, %out[0] : memref<10xi64>, vector<10xi64>
  return
}

{-# dialect_resources: { builtin: { weights: "0x0200000001000200FDFF" } } #-}
