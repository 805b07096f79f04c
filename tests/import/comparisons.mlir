// Each predicate on operands that are less, equal, greater and unordered, and the classes of floats.
!v = vector<4xi8>
!out = memref<30x4xi8>
func.func @kernel(%x: memref<1xi8>, %out: memref<30x4xi8>) {
  %c0 = arith.constant 0 : index
  %a = arith.constant dense<[-1, 2, 3, 0]> : vector<4xi32>
  %b = arith.constant dense<[1, 2, 1, 5]> : vector<4xi32>
  %f = arith.constant dense<[1.0, -0.0, 3.0, 0x7FC00000]> : vector<4xf32>
  %g = arith.constant dense<[2.0, 0.0, -3.0, 1.0]> : vector<4xf32>
  %h = arith.constant dense<[0x03FF, 0x8400, 0xFC00, 0x7C01]> : vector<4xf16>
  %t0 = arith.cmpi eq, %a, %b : vector<4xi32>
  %0 = arith.extui %t0 : vector<4xi1> to !v
  %t1 = arith.cmpi ne, %a, %b : vector<4xi32>
  %1 = arith.extui %t1 : vector<4xi1> to !v
  %t2 = arith.cmpi slt, %a, %b : vector<4xi32>
  %2 = arith.extui %t2 : vector<4xi1> to !v
  %t3 = arith.cmpi sle, %a, %b : vector<4xi32>
  %3 = arith.extui %t3 : vector<4xi1> to !v
  %t4 = arith.cmpi sgt, %a, %b : vector<4xi32>
  %4 = arith.extui %t4 : vector<4xi1> to !v
  %t5 = arith.cmpi sge, %a, %b : vector<4xi32>
  %5 = arith.extui %t5 : vector<4xi1> to !v
  %t6 = arith.cmpi ult, %a, %b : vector<4xi32>
  %6 = arith.extui %t6 : vector<4xi1> to !v
  %t7 = arith.cmpi ule, %a, %b : vector<4xi32>
  %7 = arith.extui %t7 : vector<4xi1> to !v
  %t8 = arith.cmpi ugt, %a, %b : vector<4xi32>
  %8 = arith.extui %t8 : vector<4xi1> to !v
  %t9 = arith.cmpi uge, %a, %b : vector<4xi32>
  %9 = arith.extui %t9 : vector<4xi1> to !v
  %t10 = arith.cmpf false, %f, %g : vector<4xf32>
  %10 = arith.extui %t10 : vector<4xi1> to !v
  %t11 = arith.cmpf oeq, %f, %g : vector<4xf32>
  %11 = arith.extui %t11 : vector<4xi1> to !v
  %t12 = arith.cmpf ogt, %f, %g : vector<4xf32>
  %12 = arith.extui %t12 : vector<4xi1> to !v
  %t13 = arith.cmpf oge, %f, %g : vector<4xf32>
  %13 = arith.extui %t13 : vector<4xi1> to !v
  %t14 = arith.cmpf olt, %f, %g : vector<4xf32>
  %14 = arith.extui %t14 : vector<4xi1> to !v
  %t15 = arith.cmpf ole, %f, %g : vector<4xf32>
  %15 = arith.extui %t15 : vector<4xi1> to !v
  %t16 = arith.cmpf one, %f, %g : vector<4xf32>
  %16 = arith.extui %t16 : vector<4xi1> to !v
  %t17 = arith.cmpf ord, %f, %g : vector<4xf32>
  %17 = arith.extui %t17 : vector<4xi1> to !v
  %t18 = arith.cmpf ueq, %f, %g : vector<4xf32>
  %18 = arith.extui %t18 : vector<4xi1> to !v
  %t19 = arith.cmpf ugt, %f, %g : vector<4xf32>
  %19 = arith.extui %t19 : vector<4xi1> to !v
  %t20 = arith.cmpf uge, %f, %g : vector<4xf32>
  %20 = arith.extui %t20 : vector<4xi1> to !v
  %t21 = arith.cmpf ult, %f, %g : vector<4xf32>
  %21 = arith.extui %t21 : vector<4xi1> to !v
  %t22 = arith.cmpf ule, %f, %g : vector<4xf32>
  %22 = arith.extui %t22 : vector<4xi1> to !v
  %t23 = arith.cmpf une, %f, %g : vector<4xf32>
  %23 = arith.extui %t23 : vector<4xi1> to !v
  %t24 = arith.cmpf uno, %f, %g : vector<4xf32>
  %24 = arith.extui %t24 : vector<4xi1> to !v
  %t25 = arith.cmpf true, %f, %g : vector<4xf32>
  %25 = arith.extui %t25 : vector<4xi1> to !v
  %t26 = math.isnan %h : vector<4xf16>
  %26 = arith.extui %t26 : vector<4xi1> to !v
  %t27 = math.isinf %h : vector<4xf16>
  %27 = arith.extui %t27 : vector<4xi1> to !v
  %t28 = math.isfinite %h : vector<4xf16>
  %28 = arith.extui %t28 : vector<4xi1> to !v
  %t29 = math.isnormal %h : vector<4xf16>
  %29 = arith.extui %t29 : vector<4xi1> to !v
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
  affine.vector_store %26, %out[26, 0] : !out, !v
  affine.vector_store %27, %out[27, 0] : !out, !v
  affine.vector_store %28, %out[28, 0] : !out, !v
  affine.vector_store %29, %out[29, 0] : !out, !v
  return
}
