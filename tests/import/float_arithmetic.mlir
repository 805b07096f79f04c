// The float ops that need no library, and the conversions.
!v = vector<4xf32>
!out = memref<26x4xf32>
func.func @kernel(%x: memref<4xf32>, %y: memref<4xf32>, %out: memref<26x4xf32>) {
  %c0 = arith.constant 0 : index
  %a = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  %b = vector.load %y[%c0] : memref<4xf32>, vector<4xf32>
  %size = math.absf %a : !v
  %low = arith.constant dense<-1.0> : !v
  %high = arith.constant dense<2.0> : !v
  %n = arith.constant dense<[0, 5, -3, 14]> : vector<4xi32>
  %0 = arith.addf %a, %b : !v
  %1 = arith.subf %a, %b : !v
  %2 = arith.mulf %a, %b : !v
  %3 = arith.divf %a, %b : !v
  %4 = arith.remf %a, %b : !v
  %5 = arith.minimumf %a, %b : !v
  %6 = arith.maximumf %a, %b : !v
  %7 = arith.minnumf %a, %b : !v
  %8 = arith.maxnumf %a, %b : !v
  %9 = arith.negf %a : !v
  %10 = math.copysign %a, %b : !v
  %11 = math.fma %a, %b, %size : !v
  %12 = vector.fma %a, %b, %size : !v
  %13 = math.sqrt %size : !v
  %14 = math.rsqrt %size : !v
  %15 = math.floor %a : !v
  %16 = math.ceil %a : !v
  %17 = math.trunc %a : !v
  %18 = math.round %a : !v
  %19 = math.roundeven %a : !v
  %20 = math.clampf %a to [%low, %high] : !v
  %21 = math.fpowi %a, %n : !v, vector<4xi32>
  %t22 = arith.fptosi %a : !v to vector<4xi8>
  %22 = arith.sitofp %t22 : vector<4xi8> to !v
  %t23 = arith.fptoui %size : !v to vector<4xi64>
  %23 = arith.uitofp %t23 : vector<4xi64> to !v
  %t24 = arith.truncf %a : !v to vector<4xf16>
  %24 = arith.extf %t24 : vector<4xf16> to !v
  %t25 = arith.truncf %a : !v to vector<4xbf16>
  %25 = arith.extf %t25 : vector<4xbf16> to !v
  affine.vector_store %0, %out[0, 0] : !out, !v
  affine.vector_store %1, %out[1, 0] : !out, !v
  affine.vector_store %2, %out[2, 0] : !out, !v
  affine.vector_store %3, %out[3, 0] : !out, !v
  affine.vector_store %4, %out[4, 0] : !out, !v
  affine.vector_store %5, %out[5, 0] : !out, !v
  affine.vector_store %6, %out[6, 0] : !out, !v
  affine.vector_store %7, %out[7, 0] : !out, !v
  affine.vector_store %8, %out[8, 0] : !out, !v
  affine.vector_store %9, %out[9, 0] : !out, !v
  affine.vector_store %10, %out[10, 0] : !out, !v
  affine.vector_store %11, %out[11, 0] : !out, !v
  affine.vector_store %12, %out[12, 0] : !out, !v
  affine.vector_store %13, %out[13, 0] : !out, !v
  affine.vector_store %14, %out[14, 0] : !out, !v
  affine.vector_store %15, %out[15, 0] : !out, !v
  affine.vector_store %16, %out[16, 0] : !out, !v
  affine.vector_store %17, %out[17, 0] : !out, !v
  affine.vector_store %18, %out[18, 0] : !out, !v
  affine.vector_store %19, %out[19, 0] : !out, !v
  affine.vector_store %20, %out[20, 0] : !out, !v
  affine.vector_store %21, %out[21, 0] : !out, !v
  affine.vector_store %22, %out[22, 0] : !out, !v
  affine.vector_store %23, %out[23, 0] : !out, !v
  affine.vector_store %24, %out[24, 0] : !out, !v
  affine.vector_store %25, %out[25, 0] : !out, !v
  return
}
