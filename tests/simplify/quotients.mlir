// Division and remainder by constants of each kind become products. The interpreter divides the input.
// RUN: rappel compile %s --target neon | FileCheck %s --implicit-check-not '{{[us]div}}'
// CALL: --entry hashes

func.func private @by_constants_i8(%a: i8) -> i8 attributes {no_inline} {
  %h0 = arith.constant 0 : i8
  %k0 = arith.constant 3 : i8
  %s0 = arith.constant 3 : i8
  %h1 = func.call @mix_i8(%h0, %a, %k0, %s0) : (i8, i8, i8, i8) -> i8
  %k1 = arith.constant 6 : i8
  %s1 = arith.constant 6 : i8
  %h2 = func.call @mix_i8(%h1, %a, %k1, %s1) : (i8, i8, i8, i8) -> i8
  %k2 = arith.constant 7 : i8
  %s2 = arith.constant 7 : i8
  %h3 = func.call @mix_i8(%h2, %a, %k2, %s2) : (i8, i8, i8, i8) -> i8
  %k3 = arith.constant 14 : i8
  %s3 = arith.constant 14 : i8
  %h4 = func.call @mix_i8(%h3, %a, %k3, %s3) : (i8, i8, i8, i8) -> i8
  %k4 = arith.constant 100 : i8
  %s4 = arith.constant 100 : i8
  %h5 = func.call @mix_i8(%h4, %a, %k4, %s4) : (i8, i8, i8, i8) -> i8
  %k5 = arith.constant 7 : i8
  %s5 = arith.constant -7 : i8
  %h6 = func.call @mix_i8(%h5, %a, %k5, %s5) : (i8, i8, i8, i8) -> i8
  %k6 = arith.constant 127 : i8
  %s6 = arith.constant 127 : i8
  %h7 = func.call @mix_i8(%h6, %a, %k6, %s6) : (i8, i8, i8, i8) -> i8
  %k7 = arith.constant 4 : i8
  %s7 = arith.constant 4 : i8
  %h8 = func.call @mix_i8(%h7, %a, %k7, %s7) : (i8, i8, i8, i8) -> i8
  return %h8 : i8
}

func.func private @mix_i8(%hash: i8, %a: i8, %unsigned: i8, %signed: i8) -> i8 {
  %three = arith.constant 3 : i8
  %0 = arith.divui %a, %unsigned : i8
  %1 = arith.remui %a, %unsigned : i8
  %2 = arith.divsi %a, %signed : i8
  %3 = arith.remsi %a, %signed : i8
  %4 = arith.muli %hash, %three : i8
  %5 = arith.addi %4, %0 : i8
  %6 = arith.xori %5, %1 : i8
  %7 = arith.addi %6, %2 : i8
  %8 = arith.xori %7, %3 : i8
  return %8 : i8
}

func.func private @by_constants_i16(%a: i16) -> i16 attributes {no_inline} {
  %h0 = arith.constant 0 : i16
  %k0 = arith.constant 3 : i16
  %s0 = arith.constant 3 : i16
  %h1 = func.call @mix_i16(%h0, %a, %k0, %s0) : (i16, i16, i16, i16) -> i16
  %k1 = arith.constant 7 : i16
  %s1 = arith.constant 7 : i16
  %h2 = func.call @mix_i16(%h1, %a, %k1, %s1) : (i16, i16, i16, i16) -> i16
  %k2 = arith.constant 14 : i16
  %s2 = arith.constant 14 : i16
  %h3 = func.call @mix_i16(%h2, %a, %k2, %s2) : (i16, i16, i16, i16) -> i16
  %k3 = arith.constant 641 : i16
  %s3 = arith.constant 641 : i16
  %h4 = func.call @mix_i16(%h3, %a, %k3, %s3) : (i16, i16, i16, i16) -> i16
  %k4 = arith.constant 10 : i16
  %s4 = arith.constant -10 : i16
  %h5 = func.call @mix_i16(%h4, %a, %k4, %s4) : (i16, i16, i16, i16) -> i16
  %k5 = arith.constant 32767 : i16
  %s5 = arith.constant 32767 : i16
  %h6 = func.call @mix_i16(%h5, %a, %k5, %s5) : (i16, i16, i16, i16) -> i16
  return %h6 : i16
}

func.func private @mix_i16(%hash: i16, %a: i16, %unsigned: i16, %signed: i16) -> i16 {
  %three = arith.constant 3 : i16
  %0 = arith.divui %a, %unsigned : i16
  %1 = arith.remui %a, %unsigned : i16
  %2 = arith.divsi %a, %signed : i16
  %3 = arith.remsi %a, %signed : i16
  %4 = arith.muli %hash, %three : i16
  %5 = arith.addi %4, %0 : i16
  %6 = arith.xori %5, %1 : i16
  %7 = arith.addi %6, %2 : i16
  %8 = arith.xori %7, %3 : i16
  return %8 : i16
}

func.func private @by_constants_i32(%a: i32) -> i32 attributes {no_inline} {
  %h0 = arith.constant 0 : i32
  %k0 = arith.constant 3 : i32
  %s0 = arith.constant 3 : i32
  %h1 = func.call @mix_i32(%h0, %a, %k0, %s0) : (i32, i32, i32, i32) -> i32
  %k1 = arith.constant 5 : i32
  %s1 = arith.constant 5 : i32
  %h2 = func.call @mix_i32(%h1, %a, %k1, %s1) : (i32, i32, i32, i32) -> i32
  %k2 = arith.constant 7 : i32
  %s2 = arith.constant 7 : i32
  %h3 = func.call @mix_i32(%h2, %a, %k2, %s2) : (i32, i32, i32, i32) -> i32
  %k3 = arith.constant 10 : i32
  %s3 = arith.constant 10 : i32
  %h4 = func.call @mix_i32(%h3, %a, %k3, %s3) : (i32, i32, i32, i32) -> i32
  %k4 = arith.constant 14 : i32
  %s4 = arith.constant 14 : i32
  %h5 = func.call @mix_i32(%h4, %a, %k4, %s4) : (i32, i32, i32, i32) -> i32
  %k5 = arith.constant 65521 : i32
  %s5 = arith.constant 65521 : i32
  %h6 = func.call @mix_i32(%h5, %a, %k5, %s5) : (i32, i32, i32, i32) -> i32
  %k6 = arith.constant 7 : i32
  %s6 = arith.constant -7 : i32
  %h7 = func.call @mix_i32(%h6, %a, %k6, %s6) : (i32, i32, i32, i32) -> i32
  %k7 = arith.constant 3 : i32
  %s7 = arith.constant -3 : i32
  %h8 = func.call @mix_i32(%h7, %a, %k7, %s7) : (i32, i32, i32, i32) -> i32
  %k8 = arith.constant 8 : i32
  %s8 = arith.constant 8 : i32
  %h9 = func.call @mix_i32(%h8, %a, %k8, %s8) : (i32, i32, i32, i32) -> i32
  return %h9 : i32
}

func.func private @mix_i32(%hash: i32, %a: i32, %unsigned: i32, %signed: i32) -> i32 {
  %three = arith.constant 3 : i32
  %0 = arith.divui %a, %unsigned : i32
  %1 = arith.remui %a, %unsigned : i32
  %2 = arith.divsi %a, %signed : i32
  %3 = arith.remsi %a, %signed : i32
  %4 = arith.muli %hash, %three : i32
  %5 = arith.addi %4, %0 : i32
  %6 = arith.xori %5, %1 : i32
  %7 = arith.addi %6, %2 : i32
  %8 = arith.xori %7, %3 : i32
  return %8 : i32
}

func.func private @by_constants_i64(%a: i64) -> i64 attributes {no_inline} {
  %h0 = arith.constant 0 : i64
  %k0 = arith.constant 3 : i64
  %s0 = arith.constant 3 : i64
  %h1 = func.call @mix_i64(%h0, %a, %k0, %s0) : (i64, i64, i64, i64) -> i64
  %k1 = arith.constant 7 : i64
  %s1 = arith.constant 7 : i64
  %h2 = func.call @mix_i64(%h1, %a, %k1, %s1) : (i64, i64, i64, i64) -> i64
  %k2 = arith.constant 10 : i64
  %s2 = arith.constant 10 : i64
  %h3 = func.call @mix_i64(%h2, %a, %k2, %s2) : (i64, i64, i64, i64) -> i64
  %k3 = arith.constant 14 : i64
  %s3 = arith.constant 14 : i64
  %h4 = func.call @mix_i64(%h3, %a, %k3, %s3) : (i64, i64, i64, i64) -> i64
  %k4 = arith.constant 1000000007 : i64
  %s4 = arith.constant 1000000007 : i64
  %h5 = func.call @mix_i64(%h4, %a, %k4, %s4) : (i64, i64, i64, i64) -> i64
  %k5 = arith.constant 9 : i64
  %s5 = arith.constant -9 : i64
  %h6 = func.call @mix_i64(%h5, %a, %k5, %s5) : (i64, i64, i64, i64) -> i64
  return %h6 : i64
}

func.func private @mix_i64(%hash: i64, %a: i64, %unsigned: i64, %signed: i64) -> i64 {
  %three = arith.constant 3 : i64
  %0 = arith.divui %a, %unsigned : i64
  %1 = arith.remui %a, %unsigned : i64
  %2 = arith.divsi %a, %signed : i64
  %3 = arith.remsi %a, %signed : i64
  %4 = arith.muli %hash, %three : i64
  %5 = arith.addi %4, %0 : i64
  %6 = arith.xori %5, %1 : i64
  %7 = arith.addi %6, %2 : i64
  %8 = arith.xori %7, %3 : i64
  return %8 : i64
}

// CHECK: umulh
// Every `i8` is tried. At the other widths, numbers near the ends of the range and random ones.
func.func @hashes(%random: memref<8xi64>) -> (i64, vector<8xi16>, vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %scale = arith.constant 1000003 : i64
  %bytes = affine.for %i = 0 to 256 iter_args(%hash = %zero) -> i64 {
    %a = arith.index_cast %i : index to i8
    %own = func.call @by_constants_i8(%a) : (i8) -> i8
    %wide = arith.extui %own : i8 to i64
    %scaled = arith.muli %hash, %scale : i64
    %next = arith.addi %scaled, %wide : i64
    affine.yield %next : i64
  }
  %edges = arith.constant dense<[0, -1, 0x7fffffffffffffff, 0x8000000000000000, -2, 0x8000000000000001, -7, 0x7ffffffffffffffe]> : vector<8xi64>
  %all = memref.alloca() : memref<16xi64>
  %c8 = arith.constant 8 : index
  %given = vector.load %random[%c0] : memref<8xi64>, vector<8xi64>
  vector.store %edges, %all[%c0] : memref<16xi64>, vector<8xi64>
  vector.store %given, %all[%c8] : memref<16xi64>, vector<8xi64>
  %c32 = arith.constant 32 : i64
  %c48 = arith.constant 48 : i64
  %words = affine.for %i = 0 to 16 iter_args(%hash = %bytes) -> i64 {
    %a64 = affine.load %all[%i] : memref<16xi64>
    %top32 = arith.shrui %a64, %c32 : i64
    %top16 = arith.shrui %a64, %c48 : i64
    %a32 = arith.trunci %top32 : i64 to i32
    %a16 = arith.trunci %top16 : i64 to i16
    %of64 = func.call @by_constants_i64(%a64) : (i64) -> i64
    %of32 = func.call @by_constants_i32(%a32) : (i32) -> i32
    %of16 = func.call @by_constants_i16(%a16) : (i16) -> i16
    %wide32 = arith.extui %of32 : i32 to i64
    %wide16 = arith.extui %of16 : i16 to i64
    %scaled = arith.muli %hash, %scale : i64
    %0 = arith.addi %scaled, %of64 : i64
    %1 = arith.xori %0, %wide32 : i64
    %2 = arith.addi %1, %wide16 : i64
    affine.yield %2 : i64
  }
  // Known ranges allow shorter products.
  %low = arith.trunci %given : vector<8xi64> to vector<8xi8>
  %small = arith.extui %low : vector<8xi8> to vector<8xi16>
  %seven = arith.constant dense<7> : vector<8xi16>
  %sevenths = arith.divsi %small, %seven : vector<8xi16>
  %ints = arith.trunci %given : vector<8xi64> to vector<8xi32>
  %four = vector.shuffle %ints, %ints [0, 1, 2, 3] : vector<8xi32>, vector<8xi32>
  %ten = arith.constant dense<10> : vector<4xi32>
  %digits = arith.remsi %four, %ten : vector<4xi32>
  return %words, %sevenths, %digits : i64, vector<8xi16>, vector<4xi32>
}
