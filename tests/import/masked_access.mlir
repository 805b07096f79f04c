// Masked lanes lie outside their buffers, where the interpreter would report any access.
!v = vector<7xi16>
!m = vector<7xi1>
func.func @kernel(%x: memref<7xi16>, %tails: memref<9x7xi16>, %out: memref<4x7xi16>, %y: memref<7xi16>, %z: memref<7xi16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %c9 = arith.constant 9 : index
  %fill = arith.constant dense<[-1, -2, -3, -4, -5, -6, -7]> : !v
  scf.for %i = %c0 to %c9 step %c1 {
    %left = arith.subi %c7, %i : index
    %prefix = vector.create_mask %left : !m
    %tail = vector.maskedload %x[%i], %prefix, %fill : memref<7xi16>, !m, !v into !v
    vector.store %tail, %tails[%i, %c0] : memref<9x7xi16>, !v
    vector.maskedstore %y[%i], %prefix, %fill : memref<7xi16>, !m, !v
  }
  %all = vector.load %x[%c0] : memref<7xi16>, !v
  %zeros = arith.constant dense<0> : !v
  %positive = arith.cmpi sgt, %all, %zeros : !v
  %holes = arith.constant dense<[true, true, false, true, true, false, false]> : !m
  %0 = vector.maskedload %x[%c2], %holes, %fill : memref<7xi16>, !m, !v into !v
  %both = arith.andi %positive, %holes : !m
  %1 = vector.maskedload %x[%c2], %both, %fill : memref<7xi16>, !m, !v into !v
  %places = arith.constant dense<[4, -2, 100, 0, 1, -100, 90]> : vector<7xi8>
  %2 = vector.gather %x[%c2] [%places], %holes, %fill : memref<7xi16>, vector<7xi8>, !m, !v into !v
  %3 = vector.expandload %x[%c0], %positive, %fill : memref<7xi16>, !m, !v into !v
  vector.scatter %y[%c2] [%places], %both, %all : memref<7xi16>, vector<7xi8>, !m, !v
  vector.compressstore %z[%c0], %positive, %fill : memref<7xi16>, !m, !v
  affine.vector_store %0, %out[0, 0] : memref<4x7xi16>, !v
  affine.vector_store %1, %out[1, 0] : memref<4x7xi16>, !v
  affine.vector_store %2, %out[2, 0] : memref<4x7xi16>, !v
  affine.vector_store %3, %out[3, 0] : memref<4x7xi16>, !v
  return
}
