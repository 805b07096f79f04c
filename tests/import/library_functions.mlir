// Each function of the C library. The results are rounded to `f16`, so that every library agrees.
!v = vector<2xf16>
!out = memref<24x2xf16>
func.func @kernel(%x: memref<1xi8>, %out: memref<24x2xf16>) {
  %c0 = arith.constant 0 : index
  %a = arith.constant dense<[0.25, 0.75]> : vector<2xf64>
  %b = arith.constant dense<[1.5, 3.25]> : vector<2xf64>
  %t0 = math.exp %a : vector<2xf64>
  %0 = arith.truncf %t0 : vector<2xf64> to !v
  %t1 = math.exp2 %a : vector<2xf64>
  %1 = arith.truncf %t1 : vector<2xf64> to !v
  %t2 = math.expm1 %a : vector<2xf64>
  %2 = arith.truncf %t2 : vector<2xf64> to !v
  %t3 = math.log %a : vector<2xf64>
  %3 = arith.truncf %t3 : vector<2xf64> to !v
  %t4 = math.log2 %a : vector<2xf64>
  %4 = arith.truncf %t4 : vector<2xf64> to !v
  %t5 = math.log10 %a : vector<2xf64>
  %5 = arith.truncf %t5 : vector<2xf64> to !v
  %t6 = math.log1p %a : vector<2xf64>
  %6 = arith.truncf %t6 : vector<2xf64> to !v
  %t7 = math.cbrt %a : vector<2xf64>
  %7 = arith.truncf %t7 : vector<2xf64> to !v
  %t8 = math.erf %a : vector<2xf64>
  %8 = arith.truncf %t8 : vector<2xf64> to !v
  %t9 = math.erfc %a : vector<2xf64>
  %9 = arith.truncf %t9 : vector<2xf64> to !v
  %t10 = math.sin %a : vector<2xf64>
  %10 = arith.truncf %t10 : vector<2xf64> to !v
  %t11 = math.cos %a : vector<2xf64>
  %11 = arith.truncf %t11 : vector<2xf64> to !v
  %t12 = math.tan %a : vector<2xf64>
  %12 = arith.truncf %t12 : vector<2xf64> to !v
  %t13 = math.asin %a : vector<2xf64>
  %13 = arith.truncf %t13 : vector<2xf64> to !v
  %t14 = math.acos %a : vector<2xf64>
  %14 = arith.truncf %t14 : vector<2xf64> to !v
  %t15 = math.atan %a : vector<2xf64>
  %15 = arith.truncf %t15 : vector<2xf64> to !v
  %t16 = math.sinh %a : vector<2xf64>
  %16 = arith.truncf %t16 : vector<2xf64> to !v
  %t17 = math.cosh %a : vector<2xf64>
  %17 = arith.truncf %t17 : vector<2xf64> to !v
  %t18 = math.tanh %a : vector<2xf64>
  %18 = arith.truncf %t18 : vector<2xf64> to !v
  %t19 = math.asinh %a : vector<2xf64>
  %19 = arith.truncf %t19 : vector<2xf64> to !v
  %t20 = math.atanh %a : vector<2xf64>
  %20 = arith.truncf %t20 : vector<2xf64> to !v
  %t21 = math.acosh %b : vector<2xf64>
  %21 = arith.truncf %t21 : vector<2xf64> to !v
  %t22 = math.powf %a, %b : vector<2xf64>
  %22 = arith.truncf %t22 : vector<2xf64> to !v
  %t23 = math.atan2 %a, %b : vector<2xf64>
  %23 = arith.truncf %t23 : vector<2xf64> to !v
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
  return
}
