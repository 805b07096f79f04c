// Code that looks like an idiom and is not one.
// RUN: rappel compile %s --target neon | FileCheck %s
// RUN: rappel eval %s --entry all --seed 1 --save %t.want
// RUN: rappel run %s --entry all --seed 1 --target neon --save %t.got
// RUN: diff -r %t.want %t.got

// CHECK-LABEL: "clamp_that_wraps_first":
// CHECK-NOT: qadd
// CHECK: ret
func.func @clamp_that_wraps_first(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.addi %a, %b : vector<8xi16>
  %1 = arith.constant dense<-2> : vector<8xi16>
  %2 = arith.minui %0, %1 : vector<8xi16>
  return %2 : vector<8xi16>
}

// CHECK-LABEL: "clamp_one_too_high":
// CHECK: umin
func.func @clamp_one_too_high(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %2 = arith.addi %0, %1 : vector<16xi32>
  %3 = arith.constant dense<256> : vector<16xi32>
  %4 = arith.minsi %2, %3 : vector<16xi32>
  %5 = arith.trunci %4 : vector<16xi32> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "signed_sum_unsigned_clamp":
// CHECK-NOT: sqadd
// CHECK: ret
func.func @signed_sum_unsigned_clamp(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extsi %a : vector<16xi8> to vector<16xi16>
  %1 = arith.extsi %b : vector<16xi8> to vector<16xi16>
  %2 = arith.addi %0, %1 : vector<16xi16>
  %3 = arith.constant dense<127> : vector<16xi16>
  %4 = arith.minui %2, %3 : vector<16xi16>
  %5 = arith.trunci %4 : vector<16xi16> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "mean_that_wraps":
// CHECK-NOT: hadd
// CHECK: ret
func.func @mean_that_wraps(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.addi %a, %b : vector<16xi8>
  %1 = arith.constant dense<1> : vector<16xi8>
  %2 = arith.addi %0, %1 : vector<16xi8>
  %3 = arith.shrui %2, %1 : vector<16xi8>
  return %3 : vector<16xi8>
}

// CHECK-LABEL: "rounding_that_wraps":
// CHECK-NOT: rshr
// CHECK: ret
func.func @rounding_that_wraps(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<8> : vector<8xi16>
  %1 = arith.addi %a, %0 : vector<8xi16>
  %2 = arith.constant dense<4> : vector<8xi16>
  %3 = arith.shrsi %1, %2 : vector<8xi16>
  return %3 : vector<8xi16>
}

// CHECK-LABEL: "rounding_by_a_quarter":
// CHECK-NOT: rshr
// CHECK: ret
func.func @rounding_by_a_quarter(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.constant dense<4> : vector<8xi32>
  %2 = arith.addi %0, %1 : vector<8xi32>
  %3 = arith.shrsi %2, %1 : vector<8xi32>
  %4 = arith.trunci %3 : vector<8xi32> to vector<8xi16>
  return %4 : vector<8xi16>
}

// CHECK-LABEL: "fraction_that_wraps":
// CHECK-NOT: dmulh
// CHECK: ret
func.func @fraction_that_wraps(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.extsi %b : vector<8xi16> to vector<8xi32>
  %2 = arith.muli %0, %1 : vector<8xi32>
  %3 = arith.constant dense<15> : vector<8xi32>
  %4 = arith.shrsi %2, %3 : vector<8xi32>
  %5 = arith.trunci %4 : vector<8xi32> to vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "fraction_doubled_in_32_bits":
// CHECK-NOT: dmulh
// CHECK: ret
func.func @fraction_doubled_in_32_bits(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.extsi %b : vector<8xi16> to vector<8xi32>
  %2 = arith.muli %0, %1 : vector<8xi32>
  %3 = arith.constant dense<2> : vector<8xi32>
  %4 = arith.muli %2, %3 : vector<8xi32>
  %5 = arith.constant dense<16> : vector<8xi32>
  %6 = arith.shrsi %4, %5 : vector<8xi32>
  %7 = arith.trunci %6 : vector<8xi32> to vector<8xi16>
  return %7 : vector<8xi16>
}

// CHECK-LABEL: "distance_that_wraps":
// CHECK-NOT: abd
// CHECK: ret
func.func @distance_that_wraps(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.subi %a, %b : vector<16xi8>
  %1 = math.absi %0 : vector<16xi8>
  return %1 : vector<16xi8>
}

// CHECK-LABEL: "max_off_by_two":
// CHECK-NOT: max
// CHECK: ret
func.func @max_off_by_two(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<5> : vector<4xi32>
  %1 = arith.cmpi sgt, %a, %0 : vector<4xi32>
  %2 = arith.constant dense<7> : vector<4xi32>
  %3 = arith.select %1, %a, %2 : vector<4xi1>, vector<4xi32>
  return %3 : vector<4xi32>
}

// CHECK-LABEL: "dot_of_nine_bits":
// CHECK-NOT: dot
// CHECK: ret
func.func @dot_of_nine_bits(%a: vector<16xi16>, %b: vector<16xi8>) -> i32 {
  %0 = arith.constant dense<511> : vector<16xi16>
  %1 = arith.andi %a, %0 : vector<16xi16>
  %2 = arith.extui %1 : vector<16xi16> to vector<16xi32>
  %3 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %4 = arith.muli %2, %3 : vector<16xi32>
  %5 = vector.reduction <add>, %4 : vector<16xi32> into i32
  return %5 : i32
}

// CHECK-LABEL: "pairs_of_two_vectors":
// CHECK-NOT: addlp
// CHECK: ret
func.func @pairs_of_two_vectors(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<8xi16> {
  %0 = vector.shuffle %a, %a [0, 2, 4, 6, 8, 10, 12, 14] : vector<16xi8>, vector<16xi8>
  %1 = arith.extui %0 : vector<8xi8> to vector<8xi16>
  %2 = vector.shuffle %b, %b [1, 3, 5, 7, 9, 11, 13, 15] : vector<16xi8>, vector<16xi8>
  %3 = arith.extui %2 : vector<8xi8> to vector<8xi16>
  %4 = arith.addi %1, %3 : vector<8xi16>
  return %4 : vector<8xi16>
}

// CHECK-LABEL: "fields_that_overlap":
// CHECK-NOT: sli
// CHECK: ret
func.func @fields_that_overlap(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.constant dense<31> : vector<16xi8>
  %1 = arith.andi %a, %0 : vector<16xi8>
  %2 = arith.constant dense<4> : vector<16xi8>
  %3 = arith.shli %b, %2 : vector<16xi8>
  %4 = arith.ori %1, %3 : vector<16xi8>
  return %4 : vector<16xi8>
}

// CHECK-LABEL: "all":
func.func @all(%i8: memref<16x4x32xi8>,
               %i16: memref<16x4x32xi16>,
               %i32: memref<16x4x32xi32>,
               %out_i8: memref<16x13x32xi8>,
               %out_i16: memref<16x13x32xi16>,
               %out_i32: memref<16x13x32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  scf.for %round = %c0 to %c16 step %c1 {
    %a_8xi16 = vector.load %i16[%round, %c0, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %b_8xi16 = vector.load %i16[%round, %c1, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %a_16xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %b_16xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %a_4xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %a_16xi16 = vector.load %i16[%round, %c0, %c0] : memref<16x4x32xi16>, vector<16xi16>
    %clamp_that_wraps_first = func.call @clamp_that_wraps_first(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row0 = arith.constant 0 : index
    vector.store %clamp_that_wraps_first, %out_i16[%round, %row0, %c0] : memref<16x13x32xi16>, vector<8xi16>
    %clamp_one_too_high = func.call @clamp_one_too_high(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row1 = arith.constant 1 : index
    vector.store %clamp_one_too_high, %out_i8[%round, %row1, %c0] : memref<16x13x32xi8>, vector<16xi8>
    %signed_sum_unsigned_clamp = func.call @signed_sum_unsigned_clamp(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row2 = arith.constant 2 : index
    vector.store %signed_sum_unsigned_clamp, %out_i8[%round, %row2, %c0] : memref<16x13x32xi8>, vector<16xi8>
    %mean_that_wraps = func.call @mean_that_wraps(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row3 = arith.constant 3 : index
    vector.store %mean_that_wraps, %out_i8[%round, %row3, %c0] : memref<16x13x32xi8>, vector<16xi8>
    %rounding_that_wraps = func.call @rounding_that_wraps(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row4 = arith.constant 4 : index
    vector.store %rounding_that_wraps, %out_i16[%round, %row4, %c0] : memref<16x13x32xi16>, vector<8xi16>
    %rounding_by_a_quarter = func.call @rounding_by_a_quarter(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row5 = arith.constant 5 : index
    vector.store %rounding_by_a_quarter, %out_i16[%round, %row5, %c0] : memref<16x13x32xi16>, vector<8xi16>
    %fraction_that_wraps = func.call @fraction_that_wraps(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row6 = arith.constant 6 : index
    vector.store %fraction_that_wraps, %out_i16[%round, %row6, %c0] : memref<16x13x32xi16>, vector<8xi16>
    %fraction_doubled_in_32_bits = func.call @fraction_doubled_in_32_bits(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row7 = arith.constant 7 : index
    vector.store %fraction_doubled_in_32_bits, %out_i16[%round, %row7, %c0] : memref<16x13x32xi16>, vector<8xi16>
    %distance_that_wraps = func.call @distance_that_wraps(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row8 = arith.constant 8 : index
    vector.store %distance_that_wraps, %out_i8[%round, %row8, %c0] : memref<16x13x32xi8>, vector<16xi8>
    %max_off_by_two = func.call @max_off_by_two(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row9 = arith.constant 9 : index
    vector.store %max_off_by_two, %out_i32[%round, %row9, %c0] : memref<16x13x32xi32>, vector<4xi32>
    %dot_of_nine_bits = func.call @dot_of_nine_bits(%a_16xi16, %b_16xi8) : (vector<16xi16>, vector<16xi8>) -> i32
    %row10 = arith.constant 10 : index
    memref.store %dot_of_nine_bits, %out_i32[%round, %row10, %c0] : memref<16x13x32xi32>
    %pairs_of_two_vectors = func.call @pairs_of_two_vectors(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<8xi16>
    %row11 = arith.constant 11 : index
    vector.store %pairs_of_two_vectors, %out_i16[%round, %row11, %c0] : memref<16x13x32xi16>, vector<8xi16>
    %fields_that_overlap = func.call @fields_that_overlap(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row12 = arith.constant 12 : index
    vector.store %fields_that_overlap, %out_i8[%round, %row12, %c0] : memref<16x13x32xi8>, vector<16xi8>
  }
  return
}
