// Each kind of atomic update changes its own element, and gives what was there.
func.func @kernel(%x: memref<12xi16>, %f: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %c9 = arith.constant 9 : index
  %c10 = arith.constant 10 : index
  %c11 = arith.constant 11 : index
  %first = memref.load %x[%c11] : memref<12xi16>
  %addi = memref.atomic_rmw addi %first, %x[%c0] : (i16, memref<12xi16>) -> i16
  %andi = memref.atomic_rmw andi %addi, %x[%c1] : (i16, memref<12xi16>) -> i16
  %assign = memref.atomic_rmw assign %andi, %x[%c2] : (i16, memref<12xi16>) -> i16
  %maxs = memref.atomic_rmw maxs %assign, %x[%c3] : (i16, memref<12xi16>) -> i16
  %maxu = memref.atomic_rmw maxu %maxs, %x[%c4] : (i16, memref<12xi16>) -> i16
  %mins = memref.atomic_rmw mins %maxu, %x[%c5] : (i16, memref<12xi16>) -> i16
  %minu = memref.atomic_rmw minu %mins, %x[%c6] : (i16, memref<12xi16>) -> i16
  %muli = memref.atomic_rmw muli %minu, %x[%c7] : (i16, memref<12xi16>) -> i16
  %ori = memref.atomic_rmw ori %muli, %x[%c8] : (i16, memref<12xi16>) -> i16
  %xori = memref.atomic_rmw xori %ori, %x[%c9] : (i16, memref<12xi16>) -> i16
  %generic = memref.generic_atomic_rmw %x[%c10] : memref<12xi16> {
  ^update(%old: i16):
    %new = arith.subi %xori, %old : i16
    memref.atomic_yield %new : i16
  }
  memref.store %generic, %x[%c11] : memref<12xi16>
  %start = memref.load %f[%c7] : memref<8xf32>
  %addf = memref.atomic_rmw addf %start, %f[%c0] : (f32, memref<8xf32>) -> f32
  %mulf = memref.atomic_rmw mulf %addf, %f[%c1] : (f32, memref<8xf32>) -> f32
  %maximumf = memref.atomic_rmw maximumf %mulf, %f[%c2] : (f32, memref<8xf32>) -> f32
  %minimumf = memref.atomic_rmw minimumf %maximumf, %f[%c3] : (f32, memref<8xf32>) -> f32
  %maxnumf = memref.atomic_rmw maxnumf %minimumf, %f[%c4] : (f32, memref<8xf32>) -> f32
  %minnumf = memref.atomic_rmw minnumf %maxnumf, %f[%c5] : (f32, memref<8xf32>) -> f32
  return
}
