// Sums of lanes and of products, in many spellings.
// RUN: rappel compile %s --target neon | FileCheck %s
// RUN: rappel eval %s --entry all --seed 1 --save %t.want
// RUN: rappel run %s --entry all --seed 1 --target neon --save %t.got
// RUN: diff -r %t.want %t.got

// CHECK-LABEL: "pairs_signed":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: saddlp{{ }}
// CHECK-NEXT: ret
func.func @pairs_signed(%a: vector<8xi16>) -> vector<4xi32> {
  %0 = vector.shuffle %a, %a [1, 3, 5, 7] : vector<8xi16>, vector<8xi16>
  %1 = arith.extsi %0 : vector<4xi16> to vector<4xi32>
  %2 = vector.shuffle %a, %a [0, 2, 4, 6] : vector<8xi16>, vector<8xi16>
  %3 = arith.extsi %2 : vector<4xi16> to vector<4xi32>
  %4 = arith.addi %1, %3 : vector<4xi32>
  return %4 : vector<4xi32>
}

// CHECK-LABEL: "pairs_by_masks":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uaddlp{{ }}
// CHECK-NEXT: ret
func.func @pairs_by_masks(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<65535> : vector<4xi32>
  %1 = arith.andi %a, %0 : vector<4xi32>
  %2 = arith.constant dense<16> : vector<4xi32>
  %3 = arith.shrui %a, %2 : vector<4xi32>
  %4 = arith.addi %1, %3 : vector<4xi32>
  return %4 : vector<4xi32>
}

// CHECK-LABEL: "pairs_accumulated":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sadalp{{ }}
// CHECK-NEXT: ret
func.func @pairs_accumulated(%a: vector<8xi16>, %b: vector<16xi8>) -> vector<8xi16> {
  %0 = vector.shuffle %b, %b [0, 2, 4, 6, 8, 10, 12, 14] : vector<16xi8>, vector<16xi8>
  %1 = arith.extsi %0 : vector<8xi8> to vector<8xi16>
  %2 = arith.addi %1, %a : vector<8xi16>
  %3 = vector.shuffle %b, %b [1, 3, 5, 7, 9, 11, 13, 15] : vector<16xi8>, vector<16xi8>
  %4 = arith.extsi %3 : vector<8xi8> to vector<8xi16>
  %5 = arith.addi %2, %4 : vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "pairs_same_width":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: addp{{ }}
// CHECK-NEXT: ret
func.func @pairs_same_width(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %0 = vector.shuffle %a, %b [0, 2, 4, 6] : vector<4xi32>, vector<4xi32>
  %1 = vector.shuffle %a, %b [1, 3, 5, 7] : vector<4xi32>, vector<4xi32>
  %2 = arith.addi %0, %1 : vector<4xi32>
  return %2 : vector<4xi32>
}

// CHECK-LABEL: "pairs_of_products":
// CHECK: addp
func.func @pairs_of_products(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<4xi32> {
  %0 = vector.shuffle %a, %a [0, 2, 4, 6] : vector<8xi16>, vector<8xi16>
  %1 = arith.extsi %0 : vector<4xi16> to vector<4xi32>
  %2 = vector.shuffle %b, %b [0, 2, 4, 6] : vector<8xi16>, vector<8xi16>
  %3 = arith.extsi %2 : vector<4xi16> to vector<4xi32>
  %4 = arith.muli %1, %3 : vector<4xi32>
  %5 = vector.shuffle %a, %a [1, 3, 5, 7] : vector<8xi16>, vector<8xi16>
  %6 = arith.extsi %5 : vector<4xi16> to vector<4xi32>
  %7 = vector.shuffle %b, %b [1, 3, 5, 7] : vector<8xi16>, vector<8xi16>
  %8 = arith.extsi %7 : vector<4xi16> to vector<4xi32>
  %9 = arith.muli %6, %8 : vector<4xi32>
  %10 = arith.addi %4, %9 : vector<4xi32>
  return %10 : vector<4xi32>
}

// CHECK-LABEL: "pairs_greatest":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: umaxp{{ }}
// CHECK-NEXT: ret
func.func @pairs_greatest(%a: vector<32xi8>) -> vector<16xi8> {
  %0 = vector.shuffle %a, %a [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30] : vector<32xi8>, vector<32xi8>
  %1 = vector.shuffle %a, %a [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31] : vector<32xi8>, vector<32xi8>
  %2 = arith.maxui %0, %1 : vector<16xi8>
  return %2 : vector<16xi8>
}

// CHECK-LABEL: "pairs_of_floats":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: faddp{{ }}
// CHECK-NEXT: ret
func.func @pairs_of_floats(%a: vector<8xf32>) -> vector<4xf32> {
  %0 = vector.shuffle %a, %a [0, 2, 4, 6] : vector<8xf32>, vector<8xf32>
  %1 = vector.shuffle %a, %a [1, 3, 5, 7] : vector<8xf32>, vector<8xf32>
  %2 = arith.addf %0, %1 : vector<4xf32>
  return %2 : vector<4xf32>
}

// CHECK-LABEL: "dot_term_by_term":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: udot{{ }}
// CHECK-NEXT: ret
func.func @dot_term_by_term(%a: vector<4xi32>, %b: vector<16xi8>, %c: vector<16xi8>) -> vector<4xi32> {
  %0 = vector.shuffle %b, %b [0, 4, 8, 12] : vector<16xi8>, vector<16xi8>
  %1 = arith.extui %0 : vector<4xi8> to vector<4xi32>
  %2 = vector.shuffle %c, %c [0, 4, 8, 12] : vector<16xi8>, vector<16xi8>
  %3 = arith.extui %2 : vector<4xi8> to vector<4xi32>
  %4 = arith.muli %1, %3 : vector<4xi32>
  %5 = arith.addi %a, %4 : vector<4xi32>
  %6 = vector.shuffle %b, %b [1, 5, 9, 13] : vector<16xi8>, vector<16xi8>
  %7 = arith.extui %6 : vector<4xi8> to vector<4xi32>
  %8 = vector.shuffle %c, %c [1, 5, 9, 13] : vector<16xi8>, vector<16xi8>
  %9 = arith.extui %8 : vector<4xi8> to vector<4xi32>
  %10 = arith.muli %7, %9 : vector<4xi32>
  %11 = arith.addi %5, %10 : vector<4xi32>
  %12 = vector.shuffle %b, %b [2, 6, 10, 14] : vector<16xi8>, vector<16xi8>
  %13 = arith.extui %12 : vector<4xi8> to vector<4xi32>
  %14 = vector.shuffle %c, %c [2, 6, 10, 14] : vector<16xi8>, vector<16xi8>
  %15 = arith.extui %14 : vector<4xi8> to vector<4xi32>
  %16 = arith.muli %13, %15 : vector<4xi32>
  %17 = arith.addi %11, %16 : vector<4xi32>
  %18 = vector.shuffle %b, %b [3, 7, 11, 15] : vector<16xi8>, vector<16xi8>
  %19 = arith.extui %18 : vector<4xi8> to vector<4xi32>
  %20 = vector.shuffle %c, %c [3, 7, 11, 15] : vector<16xi8>, vector<16xi8>
  %21 = arith.extui %20 : vector<4xi8> to vector<4xi32>
  %22 = arith.muli %19, %21 : vector<4xi32>
  %23 = arith.addi %17, %22 : vector<4xi32>
  return %23 : vector<4xi32>
}

// CHECK-LABEL: "dot_through_halfwords":
// CHECK: sdot
func.func @dot_through_halfwords(%a: vector<16xi8>, %b: vector<16xi8>) -> i32 {
  %0 = arith.extsi %a : vector<16xi8> to vector<16xi16>
  %1 = arith.extsi %b : vector<16xi8> to vector<16xi16>
  %2 = arith.muli %0, %1 : vector<16xi16>
  %3 = arith.extsi %2 : vector<16xi16> to vector<16xi32>
  %4 = vector.reduction <add>, %3 : vector<16xi32> into i32
  return %4 : i32
}

// CHECK-LABEL: "dot_mixed":
// CHECK: sdot
func.func @dot_mixed(%a: vector<32xi8>, %b: vector<32xi8>) -> i32 {
  %0 = arith.extui %a : vector<32xi8> to vector<32xi32>
  %1 = arith.extsi %b : vector<32xi8> to vector<32xi32>
  %2 = arith.muli %0, %1 : vector<32xi32>
  %3 = vector.reduction <add>, %2 : vector<32xi32> into i32
  return %3 : i32
}

// CHECK-LABEL: "dot_with_weights":
// CHECK: udot
func.func @dot_with_weights(%a: vector<16xi8>) -> i32 {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]> : vector<16xi32>
  %2 = arith.muli %0, %1 : vector<16xi32>
  %3 = vector.reduction <add>, %2 : vector<16xi32> into i32
  return %3 : i32
}

// CHECK-LABEL: "total_of_bytes":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uaddlv{{ }}
// CHECK-NEXT: umov{{ }}
// CHECK-NEXT: ret
func.func @total_of_bytes(%a: vector<16xi8>) -> i32 {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = vector.reduction <add>, %0 : vector<16xi32> into i32
  return %1 : i32
}

// CHECK-LABEL: "total_of_halfwords":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: saddlv{{ }}
// CHECK-NEXT: fmov{{ }}
// CHECK-NEXT: ret
func.func @total_of_halfwords(%a: vector<8xi16>) -> i32 {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = vector.reduction <add>, %0 : vector<8xi32> into i32
  return %1 : i32
}

// CHECK-LABEL: "total_of_words":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uaddlv{{ }}
// CHECK-NEXT: fmov{{ }}
// CHECK-NEXT: ret
func.func @total_of_words(%a: vector<4xi32>) -> i64 {
  %0 = arith.extui %a : vector<4xi32> to vector<4xi64>
  %1 = vector.reduction <add>, %0 : vector<4xi64> into i64
  return %1 : i64
}

// CHECK-LABEL: "greatest_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: umaxv{{ }}
// CHECK-NEXT: umov{{ }}
// CHECK-NEXT: ret
func.func @greatest_widened(%a: vector<16xi8>) -> i32 {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = vector.reduction <maxui>, %0 : vector<16xi32> into i32
  return %1 : i32
}

// CHECK-LABEL: "weighted_sum":
// CHECK: umlal
func.func @weighted_sum(%a: vector<8xi8>, %b: vector<8xi8>, %c: vector<8xi8>) -> vector<8xi8> {
  %0 = arith.extui %a : vector<8xi8> to vector<8xi32>
  %1 = arith.constant dense<54> : vector<8xi32>
  %2 = arith.muli %0, %1 : vector<8xi32>
  %3 = arith.extui %b : vector<8xi8> to vector<8xi32>
  %4 = arith.constant dense<183> : vector<8xi32>
  %5 = arith.muli %3, %4 : vector<8xi32>
  %6 = arith.addi %2, %5 : vector<8xi32>
  %7 = arith.extui %c : vector<8xi8> to vector<8xi32>
  %8 = arith.constant dense<19> : vector<8xi32>
  %9 = arith.muli %7, %8 : vector<8xi32>
  %10 = arith.addi %6, %9 : vector<8xi32>
  %11 = arith.constant dense<128> : vector<8xi32>
  %12 = arith.addi %10, %11 : vector<8xi32>
  %13 = arith.constant dense<8> : vector<8xi32>
  %14 = arith.shrui %12, %13 : vector<8xi32>
  %15 = arith.trunci %14 : vector<8xi32> to vector<8xi8>
  return %15 : vector<8xi8>
}

// CHECK-LABEL: "taps_with_signs":
// CHECK: umlsl
func.func @taps_with_signs(%a: vector<8xi8>, %b: vector<8xi8>, %c: vector<8xi8>) -> vector<8xi8> {
  %0 = arith.extui %a : vector<8xi8> to vector<8xi32>
  %1 = arith.constant dense<-3> : vector<8xi32>
  %2 = arith.muli %0, %1 : vector<8xi32>
  %3 = arith.extui %b : vector<8xi8> to vector<8xi32>
  %4 = arith.constant dense<70> : vector<8xi32>
  %5 = arith.muli %3, %4 : vector<8xi32>
  %6 = arith.addi %2, %5 : vector<8xi32>
  %7 = arith.extui %c : vector<8xi8> to vector<8xi32>
  %8 = arith.muli %7, %1 : vector<8xi32>
  %9 = arith.addi %6, %8 : vector<8xi32>
  %10 = arith.constant dense<32> : vector<8xi32>
  %11 = arith.addi %9, %10 : vector<8xi32>
  %12 = arith.constant dense<6> : vector<8xi32>
  %13 = arith.shrsi %11, %12 : vector<8xi32>
  %14 = arith.constant dense<0> : vector<8xi32>
  %15 = arith.maxsi %13, %14 : vector<8xi32>
  %16 = arith.constant dense<255> : vector<8xi32>
  %17 = arith.minsi %15, %16 : vector<8xi32>
  %18 = arith.trunci %17 : vector<8xi32> to vector<8xi8>
  return %18 : vector<8xi8>
}

// CHECK-LABEL: "products_accumulated":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: smlal{{ }}
// CHECK-NEXT: smlal{{ }}
// CHECK-NEXT: ret
func.func @products_accumulated(%a: vector<4xi32>, %b: vector<4xi16>, %c: vector<4xi16>, %d: vector<4xi16>) -> vector<4xi32> {
  %0 = arith.extsi %b : vector<4xi16> to vector<4xi32>
  %1 = arith.extsi %c : vector<4xi16> to vector<4xi32>
  %2 = arith.muli %0, %1 : vector<4xi32>
  %3 = arith.extsi %d : vector<4xi16> to vector<4xi32>
  %4 = arith.muli %1, %3 : vector<4xi32>
  %5 = arith.addi %2, %4 : vector<4xi32>
  %6 = arith.addi %a, %5 : vector<4xi32>
  return %6 : vector<4xi32>
}

// CHECK-LABEL: "product_of_masked":
// CHECK: umull
func.func @product_of_masked(%a: vector<2xi64>, %b: vector<2xi64>) -> vector<2xi64> {
  %0 = arith.constant dense<4294967295> : vector<2xi64>
  %1 = arith.andi %a, %0 : vector<2xi64>
  %2 = arith.constant dense<32> : vector<2xi64>
  %3 = arith.shrui %b, %2 : vector<2xi64>
  %4 = arith.muli %1, %3 : vector<2xi64>
  return %4 : vector<2xi64>
}

// CHECK-LABEL: "product_by_lane":
// CHECK: smull
func.func @product_by_lane(%a: vector<8xi16>, %b: vector<4xi16>) -> vector<8xi32> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = vector.extract %b[2] : i16 from vector<4xi16>
  %2 = arith.extsi %1 : i16 to i32
  %3 = vector.broadcast %2 : i32 to vector<8xi32>
  %4 = arith.muli %0, %3 : vector<8xi32>
  return %4 : vector<8xi32>
}

// CHECK-LABEL: "bits_counted":
// CHECK: cnt
func.func @bits_counted(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = math.ctpop %a : vector<4xi32>
  return %0 : vector<4xi32>
}

// CHECK-LABEL: "bits_counted_long":
// CHECK: cnt
func.func @bits_counted_long(%a: vector<2xi64>) -> vector<2xi64> {
  %0 = math.ctpop %a : vector<2xi64>
  return %0 : vector<2xi64>
}

// CHECK-LABEL: "hamming":
// CHECK: cnt
func.func @hamming(%a: vector<16xi8>, %b: vector<16xi8>) -> i32 {
  %0 = arith.xori %a, %b : vector<16xi8>
  %1 = math.ctpop %0 : vector<16xi8>
  %2 = arith.extui %1 : vector<16xi8> to vector<16xi32>
  %3 = vector.reduction <add>, %2 : vector<16xi32> into i32
  return %3 : i32
}

// CHECK-LABEL: "trailing_zeros":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: rbit{{ }}
// CHECK-NEXT: clz{{ }}
// CHECK-NEXT: ret
func.func @trailing_zeros(%a: vector<16xi8>) -> vector<16xi8> {
  %0 = math.cttz %a : vector<16xi8>
  return %0 : vector<16xi8>
}

// CHECK-LABEL: "trailing_zeros_words":
// CHECK: clz
func.func @trailing_zeros_words(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = math.cttz %a : vector<4xi32>
  return %0 : vector<4xi32>
}

// CHECK-LABEL: "all":
func.func @all(%i8: memref<16x4x32xi8>,
               %i16: memref<16x4x32xi16>,
               %i32: memref<16x4x32xi32>,
               %i64: memref<16x4x32xi64>,
               %f32: memref<16x4x32xf32>,
               %out_i8: memref<16x25x32xi8>,
               %out_i16: memref<16x25x32xi16>,
               %out_i32: memref<16x25x32xi32>,
               %out_i64: memref<16x25x32xi64>,
               %out_f32: memref<16x25x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  scf.for %round = %c0 to %c16 step %c1 {
    %a_8xi16 = vector.load %i16[%round, %c0, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %a_4xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %b_16xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %b_4xi32 = vector.load %i32[%round, %c1, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %b_8xi16 = vector.load %i16[%round, %c1, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %a_32xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<32xi8>
    %a_8xf32 = vector.load %f32[%round, %c0, %c0] : memref<16x4x32xf32>, vector<8xf32>
    %c_16xi8 = vector.load %i8[%round, %c2, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %a_16xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %b_32xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<32xi8>
    %a_8xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %b_8xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %c_8xi8 = vector.load %i8[%round, %c2, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %b_4xi16 = vector.load %i16[%round, %c1, %c0] : memref<16x4x32xi16>, vector<4xi16>
    %c_4xi16 = vector.load %i16[%round, %c2, %c0] : memref<16x4x32xi16>, vector<4xi16>
    %d_4xi16 = vector.load %i16[%round, %c3, %c0] : memref<16x4x32xi16>, vector<4xi16>
    %a_2xi64 = vector.load %i64[%round, %c0, %c0] : memref<16x4x32xi64>, vector<2xi64>
    %b_2xi64 = vector.load %i64[%round, %c1, %c0] : memref<16x4x32xi64>, vector<2xi64>
    %pairs_signed = func.call @pairs_signed(%a_8xi16) : (vector<8xi16>) -> vector<4xi32>
    %row0 = arith.constant 0 : index
    vector.store %pairs_signed, %out_i32[%round, %row0, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %pairs_by_masks = func.call @pairs_by_masks(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row1 = arith.constant 1 : index
    vector.store %pairs_by_masks, %out_i32[%round, %row1, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %pairs_accumulated = func.call @pairs_accumulated(%a_8xi16, %b_16xi8) : (vector<8xi16>, vector<16xi8>) -> vector<8xi16>
    %row2 = arith.constant 2 : index
    vector.store %pairs_accumulated, %out_i16[%round, %row2, %c0] : memref<16x25x32xi16>, vector<8xi16>
    %pairs_same_width = func.call @pairs_same_width(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row3 = arith.constant 3 : index
    vector.store %pairs_same_width, %out_i32[%round, %row3, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %pairs_of_products = func.call @pairs_of_products(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<4xi32>
    %row4 = arith.constant 4 : index
    vector.store %pairs_of_products, %out_i32[%round, %row4, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %pairs_greatest = func.call @pairs_greatest(%a_32xi8) : (vector<32xi8>) -> vector<16xi8>
    %row5 = arith.constant 5 : index
    vector.store %pairs_greatest, %out_i8[%round, %row5, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %pairs_of_floats = func.call @pairs_of_floats(%a_8xf32) : (vector<8xf32>) -> vector<4xf32>
    %row6 = arith.constant 6 : index
    vector.store %pairs_of_floats, %out_f32[%round, %row6, %c0] : memref<16x25x32xf32>, vector<4xf32>
    %dot_term_by_term = func.call @dot_term_by_term(%a_4xi32, %b_16xi8, %c_16xi8) : (vector<4xi32>, vector<16xi8>, vector<16xi8>) -> vector<4xi32>
    %row7 = arith.constant 7 : index
    vector.store %dot_term_by_term, %out_i32[%round, %row7, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %dot_through_halfwords = func.call @dot_through_halfwords(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> i32
    %row8 = arith.constant 8 : index
    memref.store %dot_through_halfwords, %out_i32[%round, %row8, %c0] : memref<16x25x32xi32>
    %dot_mixed = func.call @dot_mixed(%a_32xi8, %b_32xi8) : (vector<32xi8>, vector<32xi8>) -> i32
    %row9 = arith.constant 9 : index
    memref.store %dot_mixed, %out_i32[%round, %row9, %c0] : memref<16x25x32xi32>
    %dot_with_weights = func.call @dot_with_weights(%a_16xi8) : (vector<16xi8>) -> i32
    %row10 = arith.constant 10 : index
    memref.store %dot_with_weights, %out_i32[%round, %row10, %c0] : memref<16x25x32xi32>
    %total_of_bytes = func.call @total_of_bytes(%a_16xi8) : (vector<16xi8>) -> i32
    %row11 = arith.constant 11 : index
    memref.store %total_of_bytes, %out_i32[%round, %row11, %c0] : memref<16x25x32xi32>
    %total_of_halfwords = func.call @total_of_halfwords(%a_8xi16) : (vector<8xi16>) -> i32
    %row12 = arith.constant 12 : index
    memref.store %total_of_halfwords, %out_i32[%round, %row12, %c0] : memref<16x25x32xi32>
    %total_of_words = func.call @total_of_words(%a_4xi32) : (vector<4xi32>) -> i64
    %row13 = arith.constant 13 : index
    memref.store %total_of_words, %out_i64[%round, %row13, %c0] : memref<16x25x32xi64>
    %greatest_widened = func.call @greatest_widened(%a_16xi8) : (vector<16xi8>) -> i32
    %row14 = arith.constant 14 : index
    memref.store %greatest_widened, %out_i32[%round, %row14, %c0] : memref<16x25x32xi32>
    %weighted_sum = func.call @weighted_sum(%a_8xi8, %b_8xi8, %c_8xi8) : (vector<8xi8>, vector<8xi8>, vector<8xi8>) -> vector<8xi8>
    %row15 = arith.constant 15 : index
    vector.store %weighted_sum, %out_i8[%round, %row15, %c0] : memref<16x25x32xi8>, vector<8xi8>
    %taps_with_signs = func.call @taps_with_signs(%a_8xi8, %b_8xi8, %c_8xi8) : (vector<8xi8>, vector<8xi8>, vector<8xi8>) -> vector<8xi8>
    %row16 = arith.constant 16 : index
    vector.store %taps_with_signs, %out_i8[%round, %row16, %c0] : memref<16x25x32xi8>, vector<8xi8>
    %products_accumulated = func.call @products_accumulated(%a_4xi32, %b_4xi16, %c_4xi16, %d_4xi16) : (vector<4xi32>, vector<4xi16>, vector<4xi16>, vector<4xi16>) -> vector<4xi32>
    %row17 = arith.constant 17 : index
    vector.store %products_accumulated, %out_i32[%round, %row17, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %product_of_masked = func.call @product_of_masked(%a_2xi64, %b_2xi64) : (vector<2xi64>, vector<2xi64>) -> vector<2xi64>
    %row18 = arith.constant 18 : index
    vector.store %product_of_masked, %out_i64[%round, %row18, %c0] : memref<16x25x32xi64>, vector<2xi64>
    %product_by_lane = func.call @product_by_lane(%a_8xi16, %b_4xi16) : (vector<8xi16>, vector<4xi16>) -> vector<8xi32>
    %row19 = arith.constant 19 : index
    vector.store %product_by_lane, %out_i32[%round, %row19, %c0] : memref<16x25x32xi32>, vector<8xi32>
    %bits_counted = func.call @bits_counted(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row20 = arith.constant 20 : index
    vector.store %bits_counted, %out_i32[%round, %row20, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %bits_counted_long = func.call @bits_counted_long(%a_2xi64) : (vector<2xi64>) -> vector<2xi64>
    %row21 = arith.constant 21 : index
    vector.store %bits_counted_long, %out_i64[%round, %row21, %c0] : memref<16x25x32xi64>, vector<2xi64>
    %hamming = func.call @hamming(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> i32
    %row22 = arith.constant 22 : index
    memref.store %hamming, %out_i32[%round, %row22, %c0] : memref<16x25x32xi32>
    %trailing_zeros = func.call @trailing_zeros(%a_16xi8) : (vector<16xi8>) -> vector<16xi8>
    %row23 = arith.constant 23 : index
    vector.store %trailing_zeros, %out_i8[%round, %row23, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %trailing_zeros_words = func.call @trailing_zeros_words(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row24 = arith.constant 24 : index
    vector.store %trailing_zeros_words, %out_i32[%round, %row24, %c0] : memref<16x25x32xi32>, vector<4xi32>
  }
  return
}
