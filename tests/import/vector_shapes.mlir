// The ops that move lanes, each flattened to one row.
!v = vector<6xi8>
!out = memref<17x6xi8>
func.func @kernel(%x: memref<6xi8>, %y: memref<6xi8>, %out: memref<17x6xi8>) {
  %c0 = arith.constant 0 : index
  %a = vector.load %x[%c0] : memref<6xi8>, vector<6xi8>
  %b = vector.load %y[%c0] : memref<6xi8>, vector<6xi8>
  %c1 = arith.constant 1 : index
  %m = vector.shape_cast %a : !v to vector<2x3xi8>
  %n = vector.shape_cast %b : !v to vector<2x3xi8>
  %e:6 = vector.to_elements %b : !v
  %odd = arith.index_castui %e#0 : i8 to index
  %at = arith.andi %odd, %c1 : index
  %row = vector.extract %n[%at] : vector<3xi8> from vector<2x3xi8>
  %lane = vector.extract %m[%at, 2] : i8 from vector<2x3xi8>
  %point = vector.broadcast %lane : i8 to vector<i8>
  %column = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 1], strides = [1, 1]} : vector<2x3xi8> to vector<2x1xi8>
  %pair = vector.extract_strided_slice %b {offsets = [3], sizes = [2], strides = [1]} : !v to vector<2xi8>
  %evens, %odds = vector.deinterleave %a : !v -> vector<3xi8>
  %cube = vector.shape_cast %a : !v to vector<3x1x2xi8>
  %single = vector.shape_cast %row : vector<3xi8> to vector<1x3xi8>
  %box = vector.create_mask %c1, %at : vector<2x3xi1>
  %fixed = vector.constant_mask [2, 2] : vector<2x3xi1>
  %t0 = vector.transpose %m, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %0 = vector.shape_cast %t0 : vector<3x2xi8> to !v
  %t1 = vector.transpose %cube, [2, 0, 1] : vector<3x1x2xi8> to vector<2x3x1xi8>
  %1 = vector.shape_cast %t1 : vector<2x3x1xi8> to !v
  %t2 = vector.broadcast %row : vector<3xi8> to vector<2x3xi8>
  %2 = vector.shape_cast %t2 : vector<2x3xi8> to !v
  %t3 = vector.broadcast %column : vector<2x1xi8> to vector<2x3xi8>
  %3 = vector.shape_cast %t3 : vector<2x3xi8> to !v
  %t4 = vector.broadcast %point : vector<i8> to vector<2x3xi8>
  %4 = vector.shape_cast %t4 : vector<2x3xi8> to !v
  %t5 = vector.insert %row, %m[1] : vector<3xi8> into vector<2x3xi8>
  %5 = vector.shape_cast %t5 : vector<2x3xi8> to !v
  %t6 = vector.insert %lane, %n[%at, 1] : i8 into vector<2x3xi8>
  %6 = vector.shape_cast %t6 : vector<2x3xi8> to !v
  %t7 = vector.insert_strided_slice %pair, %m {offsets = [1, 1], strides = [1]} : vector<2xi8> into vector<2x3xi8>
  %7 = vector.shape_cast %t7 : vector<2x3xi8> to !v
  %t8 = vector.insert_strided_slice %column, %n {offsets = [0, 2], strides = [1, 1]} : vector<2x1xi8> into vector<2x3xi8>
  %8 = vector.shape_cast %t8 : vector<2x3xi8> to !v
  %t9 = vector.shuffle %m, %single [2, 0] : vector<2x3xi8>, vector<1x3xi8>
  %9 = vector.shape_cast %t9 : vector<2x3xi8> to !v
  %t10 = arith.select %box, %m, %n : vector<2x3xi1>, vector<2x3xi8>
  %10 = vector.shape_cast %t10 : vector<2x3xi8> to !v
  %t11 = arith.select %fixed, %m, %n : vector<2x3xi1>, vector<2x3xi8>
  %11 = vector.shape_cast %t11 : vector<2x3xi8> to !v
  %12 = vector.interleave %odds, %evens : vector<3xi8> -> !v
  %13 = vector.shuffle %pair, %a [7, 0, 2, 1, 1, 4] : vector<2xi8>, !v
  %14 = vector.from_elements %e#5, %e#4, %lane, %e#2, %e#1, %e#0 : !v
  %t15 = vector.step : vector<6xindex>
  %15 = arith.index_cast %t15 : vector<6xindex> to !v
  %t16 = vector.bitcast %a : !v to vector<3xi16>
  %16 = vector.bitcast %t16 : vector<3xi16> to !v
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
  return
}
