// Loops that are rotated, counted down, peeled and partly unrolled, with counts at the edges of each way.
// RUN: rappel compile %s --target neon | FileCheck %s
// CALL: --entry counted
// CALL: --entry tails
// CALL: --entry open_counts
// CALL: --entry searches

// 211 is prime, so some rounds are left over. The second loop runs down, and the third reads nibbles.
// CHECK-LABEL: "counted":
// CHECK:       ldp
// CHECK:       cbnz
// CHECK-NOT:   and {{.*}}, #1{{$}}
// CHECK:       ret
func.func @counted(%data: memref<211xi32>, %nibbles: memref<200xi8>) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c210 = arith.constant 210 : index
  %up = affine.for %i = 0 to 211 iter_args(%hash = %zero) -> i32 {
    %item = memref.load %data[%i] : memref<211xi32>
    %scaled = arith.muli %hash, %three : i32
    %next = arith.xori %scaled, %item : i32
    affine.yield %next : i32
  }
  %down:2 = scf.while (%i = %c210, %hash = %zero) : (index, i32) -> (index, i32) {
    %goes_on = arith.cmpi sge, %i, %c0 : index
    scf.condition(%goes_on) %i, %hash : index, i32
  } do {
  ^bb0(%i: index, %hash: i32):
    %item = memref.load %data[%i] : memref<211xi32>
    %scaled = arith.muli %hash, %three : i32
    %next = arith.addi %scaled, %item : i32
    %before = arith.subi %i, %c2 : index
    scf.yield %before, %next : index, i32
  }
  %packed = affine.for %i = 0 to 400 iter_args(%hash = %zero) -> i32 {
    %at = arith.shrui %i, %c1 : index
    %half = arith.andi %i, %c1 : index
    %by = arith.shli %half, %c2 : index
    %amount = arith.index_cast %by : index to i32
    %byte = memref.load %nibbles[%at] : memref<200xi8>
    %word = arith.extui %byte : i8 to i32
    %nibble = arith.shrui %word, %amount : i32
    %scaled = arith.muli %hash, %three : i32
    %next = arith.addi %scaled, %nibble : i32
    affine.yield %next : i32
  }
  return %up, %down#1, %packed : i32, i32, i32
}

// Only the last round has a partial mask, and only the first skips its neighbour: neither test is left, nor a slot.
// CHECK-LABEL: "tails":
// CHECK-NOT:   {{tbn?z|sp}}
// CHECK:       ret
func.func @tails(%from: memref<333xi8>, %to: memref<31xi8>) -> (vector<16xi8>, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 7 : i8
  %start = arith.constant dense<1> : vector<16xi8>
  %sum = affine.for %i = 0 to 333 step 16 iter_args(%total = %start) -> vector<16xi8> {
    %lanes = vector.transfer_read %from[%i], %pad : memref<333xi8>, vector<16xi8>
    %next = arith.addi %total, %lanes : vector<16xi8>
    affine.yield %next : vector<16xi8>
  }
  affine.for %i = 0 to 31 step 16 {
    vector.transfer_write %sum, %to[%i] : vector<16xi8>, memref<31xi8>
  }
  %edges = affine.for %i = 0 to 333 iter_args(%total = %pad) -> i8 {
    %has_neighbour = arith.cmpi ugt, %i, %c0 : index
    %left = scf.if %has_neighbour -> i8 {
      %before = arith.subi %i, %c1 : index
      %item = memref.load %from[%before] : memref<333xi8>
      scf.yield %item : i8
    } else {
      scf.yield %pad : i8
    }
    %doubled = arith.addi %total, %total : i8
    %next = arith.xori %doubled, %left : i8
    affine.yield %next : i8
  }
  return %sum, %edges : vector<16xi8>, i8
}

func.func private @signed_rounds(%start: i8, %end: i8) -> i32 attributes {no_inline} {
  %one = arith.constant 1 : i8
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %result = scf.for %i = %start to %end step %one iter_args(%hash = %zero) -> i32 : i8 {
    %wide = arith.extsi %i : i8 to i32
    %scaled = arith.muli %hash, %seven : i32
    %next = arith.addi %scaled, %wide : i32
    scf.yield %next : i32
  }
  return %result : i32
}

// It may wrap on its way to `end`.
func.func private @wrapping_rounds(%start: i8, %end: i8) -> i32 attributes {no_inline} {
  %three = arith.constant 3 : i8
  %one = arith.constant 1 : i32
  cf.br ^loop(%start, %one : i8, i32)
^loop(%i: i8, %count: i32):
  %next = arith.subi %i, %three : i8
  %more = arith.addi %count, %one : i32
  %is_last = arith.cmpi eq, %next, %end : i8
  cf.cond_br %is_last, ^done, ^loop(%next, %more : i8, i32)
^done:
  return %count : i32
}

func.func @open_counts(%results: memref<2x9xi32>) {
  %starts = arith.constant dense<[0, 0, 0, 5, -128, -128, 120, 9, -3]> : vector<9xi8>
  %ends = arith.constant dense<[0, 3, 4, 14, -126, 127, 127, -9, 5]> : vector<9xi8>
  affine.for %i = 0 to 9 {
    %start = vector.extract %starts[%i] : i8 from vector<9xi8>
    %end = vector.extract %ends[%i] : i8 from vector<9xi8>
    %signed = func.call @signed_rounds(%start, %end) : (i8, i8) -> i32
    %wrapping = func.call @wrapping_rounds(%start, %end) : (i8, i8) -> i32
    affine.store %signed, %results[0, %i] : memref<2x9xi32>
    affine.store %wrapping, %results[1, %i] : memref<2x9xi32>
  }
  return
}

// The flag of the `&&` is never in a register. The last loop's counter wraps, so its count is not the quotient.
// CHECK-LABEL: "searches":
// CHECK-NOT:   cset
// CHECK:       ret
func.func @searches(%data: memref<300xi8>) -> (index, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 300 : index
  %false = arith.constant false
  %limit = arith.constant 124 : i8
  %found = scf.while (%i = %c0) : (index) -> index {
    %is_inside = arith.cmpi ult, %i, %end : index
    %goes_on = scf.if %is_inside -> i1 {
      %item = memref.load %data[%i] : memref<300xi8>
      %is_small = arith.cmpi ne, %item, %limit : i8
      scf.yield %is_small : i1
    } else {
      scf.yield %false : i1
    }
    scf.condition(%goes_on) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    scf.yield %next : index
  }
  %start = arith.constant 0 : i16
  %step = arith.constant 1000 : i16
  %top = arith.constant 32700 : i16
  %one = arith.constant 1 : i32
  cf.br ^loop(%start, %one : i16, i32)
^loop(%i: i16, %count: i32):
  %next = arith.addi %i, %step : i16
  %more = arith.addi %count, %one : i32
  %goes_on = arith.cmpi slt, %next, %top : i16
  cf.cond_br %goes_on, ^loop(%next, %more : i16, i32), ^done
^done:
  return %found, %count : index, i32
}
