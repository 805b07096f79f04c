// Each kind of reduction, plain and masked, then reductions along some dimensions, and scans.
!i = vector<5xi16>
!f = vector<5xf32>
!m = vector<5xi1>
func.func @kernel(%x: memref<24xi16>, %y: memref<24xf32>, %ints: memref<18xi16>, %floats: memref<12xf32>,
                  %rows: memref<3xi16>, %middle: memref<3xf32>, %scans: memref<2x6xf32>) {
  %a = affine.vector_load %x[0] : memref<24xi16>, !i
  %b = affine.vector_load %y[0] : memref<24xf32>, !f
  %a0 = affine.load %x[5] : memref<24xi16>
  %b0 = affine.load %y[5] : memref<24xf32>
  %mask = arith.constant dense<[false, true, true, false, true]> : !m
  %a_add = vector.reduction <add>, %a, %a0 : !i into i16
  affine.store %a_add, %ints[0] : memref<18xi16>
  %a_some_add = vector.mask %mask { vector.reduction <add>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_add, %ints[1] : memref<18xi16>
  %a_mul = vector.reduction <mul>, %a, %a0 : !i into i16
  affine.store %a_mul, %ints[2] : memref<18xi16>
  %a_some_mul = vector.mask %mask { vector.reduction <mul>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_mul, %ints[3] : memref<18xi16>
  %a_and = vector.reduction <and>, %a, %a0 : !i into i16
  affine.store %a_and, %ints[4] : memref<18xi16>
  %a_some_and = vector.mask %mask { vector.reduction <and>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_and, %ints[5] : memref<18xi16>
  %a_or = vector.reduction <or>, %a, %a0 : !i into i16
  affine.store %a_or, %ints[6] : memref<18xi16>
  %a_some_or = vector.mask %mask { vector.reduction <or>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_or, %ints[7] : memref<18xi16>
  %a_xor = vector.reduction <xor>, %a, %a0 : !i into i16
  affine.store %a_xor, %ints[8] : memref<18xi16>
  %a_some_xor = vector.mask %mask { vector.reduction <xor>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_xor, %ints[9] : memref<18xi16>
  %a_minui = vector.reduction <minui>, %a, %a0 : !i into i16
  affine.store %a_minui, %ints[10] : memref<18xi16>
  %a_some_minui = vector.mask %mask { vector.reduction <minui>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_minui, %ints[11] : memref<18xi16>
  %a_maxui = vector.reduction <maxui>, %a, %a0 : !i into i16
  affine.store %a_maxui, %ints[12] : memref<18xi16>
  %a_some_maxui = vector.mask %mask { vector.reduction <maxui>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_maxui, %ints[13] : memref<18xi16>
  %a_minsi = vector.reduction <minsi>, %a, %a0 : !i into i16
  affine.store %a_minsi, %ints[14] : memref<18xi16>
  %a_some_minsi = vector.mask %mask { vector.reduction <minsi>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_minsi, %ints[15] : memref<18xi16>
  %a_maxsi = vector.reduction <maxsi>, %a, %a0 : !i into i16
  affine.store %a_maxsi, %ints[16] : memref<18xi16>
  %a_some_maxsi = vector.mask %mask { vector.reduction <maxsi>, %a : !i into i16 } : !m -> i16
  affine.store %a_some_maxsi, %ints[17] : memref<18xi16>
  %b_add = vector.reduction <add>, %b, %b0 : !f into f32
  affine.store %b_add, %floats[0] : memref<12xf32>
  %b_some_add = vector.mask %mask { vector.reduction <add>, %b : !f into f32 } : !m -> f32
  affine.store %b_some_add, %floats[1] : memref<12xf32>
  %b_mul = vector.reduction <mul>, %b, %b0 : !f into f32
  affine.store %b_mul, %floats[2] : memref<12xf32>
  %b_some_mul = vector.mask %mask { vector.reduction <mul>, %b : !f into f32 } : !m -> f32
  affine.store %b_some_mul, %floats[3] : memref<12xf32>
  %b_minimumf = vector.reduction <minimumf>, %b, %b0 : !f into f32
  affine.store %b_minimumf, %floats[4] : memref<12xf32>
  %b_some_minimumf = vector.mask %mask { vector.reduction <minimumf>, %b : !f into f32 } : !m -> f32
  affine.store %b_some_minimumf, %floats[5] : memref<12xf32>
  %b_maximumf = vector.reduction <maximumf>, %b, %b0 : !f into f32
  affine.store %b_maximumf, %floats[6] : memref<12xf32>
  %b_some_maximumf = vector.mask %mask { vector.reduction <maximumf>, %b : !f into f32 } : !m -> f32
  affine.store %b_some_maximumf, %floats[7] : memref<12xf32>
  %b_minnumf = vector.reduction <minnumf>, %b, %b0 : !f into f32
  affine.store %b_minnumf, %floats[8] : memref<12xf32>
  %b_some_minnumf = vector.mask %mask { vector.reduction <minnumf>, %b : !f into f32 } : !m -> f32
  affine.store %b_some_minnumf, %floats[9] : memref<12xf32>
  %b_maxnumf = vector.reduction <maxnumf>, %b, %b0 : !f into f32
  affine.store %b_maxnumf, %floats[10] : memref<12xf32>
  %b_some_maxnumf = vector.mask %mask { vector.reduction <maxnumf>, %b : !f into f32 } : !m -> f32
  affine.store %b_some_maxnumf, %floats[11] : memref<12xf32>

  %all_ints = affine.vector_load %x[0] : memref<24xi16>, vector<24xi16>
  %matrix = vector.shape_cast %all_ints : vector<24xi16> to vector<3x8xi16>
  %start = affine.vector_load %rows[0] : memref<3xi16>, vector<3xi16>
  %sums = vector.multi_reduction <add>, %matrix, %start [1] : vector<3x8xi16> to vector<3xi16>
  affine.vector_store %sums, %rows[0] : memref<3xi16>, vector<3xi16>
  %all_floats = affine.vector_load %y[0] : memref<24xf32>, vector<24xf32>
  %cube = vector.shape_cast %all_floats : vector<24xf32> to vector<2x3x4xf32>
  %bias = affine.vector_load %middle[0] : memref<3xf32>, vector<3xf32>
  %totals = vector.multi_reduction <add>, %cube, %bias [0, 2] : vector<2x3x4xf32> to vector<3xf32>
  affine.vector_store %totals, %middle[0] : memref<3xf32>, vector<3xf32>

  %six = affine.vector_load %y[0] : memref<24xf32>, vector<6xf32>
  %pairs = vector.shape_cast %six : vector<6xf32> to vector<3x2xf32>
  %two = affine.vector_load %y[6] : memref<24xf32>, vector<2xf32>
  %down:2 = vector.scan <add>, %pairs, %two {inclusive = false, reduction_dim = 0} : vector<3x2xf32>, vector<2xf32>
  %across:2 = vector.scan <mul>, %pairs, %bias {inclusive = true, reduction_dim = 1} : vector<3x2xf32>, vector<3xf32>
  %flat_down = vector.shape_cast %down#0 : vector<3x2xf32> to vector<6xf32>
  %flat_across = vector.shape_cast %across#0 : vector<3x2xf32> to vector<6xf32>
  affine.vector_store %flat_down, %scans[0, 0] : memref<2x6xf32>, vector<6xf32>
  affine.vector_store %flat_across, %scans[1, 0] : memref<2x6xf32>, vector<6xf32>
  return
}
