// Means, rounding shifts and products of fractions, in many spellings.
// RUN: rappel compile %s --target neon | FileCheck %s
// RUN: rappel eval %s --entry all --seed 1 --save %t.want
// RUN: rappel run %s --entry all --seed 1 --target neon --save %t.got
// RUN: diff -r %t.want %t.got

// CHECK-LABEL: "mean_by_bits":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uhadd{{ }}
// CHECK-NEXT: ret
func.func @mean_by_bits(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.andi %a, %b : vector<16xi8>
  %1 = arith.xori %a, %b : vector<16xi8>
  %2 = arith.constant dense<1> : vector<16xi8>
  %3 = arith.shrui %1, %2 : vector<16xi8>
  %4 = arith.addi %0, %3 : vector<16xi8>
  return %4 : vector<16xi8>
}

// CHECK-LABEL: "mean_up_by_bits":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: srhadd{{ }}
// CHECK-NEXT: ret
func.func @mean_up_by_bits(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.ori %a, %b : vector<8xi16>
  %1 = arith.xori %a, %b : vector<8xi16>
  %2 = arith.constant dense<1> : vector<8xi16>
  %3 = arith.shrsi %1, %2 : vector<8xi16>
  %4 = arith.subi %0, %3 : vector<8xi16>
  return %4 : vector<8xi16>
}

// CHECK-LABEL: "mean_up_by_halves":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: urhadd{{ }}
// CHECK-NEXT: ret
func.func @mean_up_by_halves(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<1> : vector<4xi32>
  %1 = arith.shrui %a, %0 : vector<4xi32>
  %2 = arith.shrui %b, %0 : vector<4xi32>
  %3 = arith.addi %1, %2 : vector<4xi32>
  %4 = arith.ori %a, %b : vector<4xi32>
  %5 = arith.andi %4, %0 : vector<4xi32>
  %6 = arith.addi %3, %5 : vector<4xi32>
  return %6 : vector<4xi32>
}

// CHECK-LABEL: "mean_up_reordered":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: urhadd{{ }}
// CHECK-NEXT: ret
func.func @mean_up_reordered(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.constant dense<1> : vector<16xi32>
  %2 = arith.addi %0, %1 : vector<16xi32>
  %3 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %4 = arith.addi %2, %3 : vector<16xi32>
  %5 = arith.shrui %4, %1 : vector<16xi32>
  %6 = arith.trunci %5 : vector<16xi32> to vector<16xi8>
  return %6 : vector<16xi8>
}

// CHECK-LABEL: "mean_by_division":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uhadd{{ }}
// CHECK-NEXT: ret
func.func @mean_by_division(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extui %a : vector<8xi16> to vector<8xi32>
  %1 = arith.extui %b : vector<8xi16> to vector<8xi32>
  %2 = arith.addi %0, %1 : vector<8xi32>
  %3 = arith.constant dense<2> : vector<8xi32>
  %4 = arith.divui %2, %3 : vector<8xi32>
  %5 = arith.trunci %4 : vector<8xi32> to vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "mean_signed":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: shadd{{ }}
// CHECK-NEXT: ret
func.func @mean_signed(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extsi %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extsi %b : vector<16xi8> to vector<16xi32>
  %2 = arith.addi %0, %1 : vector<16xi32>
  %3 = arith.constant dense<1> : vector<16xi32>
  %4 = arith.shrsi %2, %3 : vector<16xi32>
  %5 = arith.trunci %4 : vector<16xi32> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "halved_difference":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uhsub{{ }}
// CHECK-NEXT: ret
func.func @halved_difference(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %2 = arith.subi %0, %1 : vector<16xi32>
  %3 = arith.constant dense<1> : vector<16xi32>
  %4 = arith.shrsi %2, %3 : vector<16xi32>
  %5 = arith.trunci %4 : vector<16xi32> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "round_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: srshr{{ }}
// CHECK-NEXT: ret
func.func @round_widened(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.constant dense<8> : vector<8xi32>
  %2 = arith.addi %0, %1 : vector<8xi32>
  %3 = arith.constant dense<4> : vector<8xi32>
  %4 = arith.shrsi %2, %3 : vector<8xi32>
  %5 = arith.trunci %4 : vector<8xi32> to vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "round_by_last_bit":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: urshr{{ }}
// CHECK-NEXT: ret
func.func @round_by_last_bit(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<5> : vector<4xi32>
  %1 = arith.shrui %a, %0 : vector<4xi32>
  %2 = arith.constant dense<4> : vector<4xi32>
  %3 = arith.shrui %a, %2 : vector<4xi32>
  %4 = arith.constant dense<1> : vector<4xi32>
  %5 = arith.andi %3, %4 : vector<4xi32>
  %6 = arith.addi %1, %5 : vector<4xi32>
  return %6 : vector<4xi32>
}

// CHECK-LABEL: "round_in_two_steps":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: srshr{{ }}
// CHECK-NEXT: ret
func.func @round_in_two_steps(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<6> : vector<4xi32>
  %1 = arith.shrsi %a, %0 : vector<4xi32>
  %2 = arith.constant dense<1> : vector<4xi32>
  %3 = arith.addi %1, %2 : vector<4xi32>
  %4 = arith.shrsi %3, %2 : vector<4xi32>
  return %4 : vector<4xi32>
}

// CHECK-LABEL: "round_accumulate":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: ursra{{ }}
// CHECK-NEXT: ret
func.func @round_accumulate(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extui %b : vector<8xi16> to vector<8xi32>
  %1 = arith.constant dense<2> : vector<8xi32>
  %2 = arith.addi %0, %1 : vector<8xi32>
  %3 = arith.shrui %2, %1 : vector<8xi32>
  %4 = arith.trunci %3 : vector<8xi32> to vector<8xi16>
  %5 = arith.addi %a, %4 : vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "round_and_cut":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: rshrn{{ }}
// CHECK-NEXT: ret
func.func @round_and_cut(%a: vector<8xi16>) -> vector<8xi8> {
  %0 = arith.constant dense<128> : vector<8xi16>
  %1 = arith.addi %a, %0 : vector<8xi16>
  %2 = arith.constant dense<8> : vector<8xi16>
  %3 = arith.shrui %1, %2 : vector<8xi16>
  %4 = arith.trunci %3 : vector<8xi16> to vector<8xi8>
  return %4 : vector<8xi8>
}

// CHECK-LABEL: "round_and_saturate":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqrshrn{{ }}
// CHECK-NEXT: ret
func.func @round_and_saturate(%a: vector<4xi32>) -> vector<4xi16> {
  %0 = arith.extsi %a : vector<4xi32> to vector<4xi64>
  %1 = arith.constant dense<2048> : vector<4xi64>
  %2 = arith.addi %0, %1 : vector<4xi64>
  %3 = arith.constant dense<12> : vector<4xi64>
  %4 = arith.shrsi %2, %3 : vector<4xi64>
  %5 = arith.constant dense<-32768> : vector<4xi64>
  %6 = arith.maxsi %4, %5 : vector<4xi64>
  %7 = arith.constant dense<32767> : vector<4xi64>
  %8 = arith.minsi %6, %7 : vector<4xi64>
  %9 = arith.trunci %8 : vector<4xi64> to vector<4xi16>
  return %9 : vector<4xi16>
}

// CHECK-LABEL: "round_unsigned_saturate":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqrshrn{{ }}
// CHECK-NEXT: uqrshrn2{{ }}
// CHECK-NEXT: ret
func.func @round_unsigned_saturate(%a: vector<16xi16>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi16> to vector<16xi32>
  %1 = arith.constant dense<8> : vector<16xi32>
  %2 = arith.addi %0, %1 : vector<16xi32>
  %3 = arith.constant dense<4> : vector<16xi32>
  %4 = arith.shrui %2, %3 : vector<16xi32>
  %5 = arith.constant dense<255> : vector<16xi32>
  %6 = arith.minui %4, %5 : vector<16xi32>
  %7 = arith.trunci %6 : vector<16xi32> to vector<16xi8>
  return %7 : vector<16xi8>
}

// CHECK-LABEL: "shift_and_saturate":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqshrun{{ }}
// CHECK-NEXT: sqshrun2{{ }}
// CHECK-NEXT: ret
func.func @shift_and_saturate(%a: vector<8xi32>) -> vector<8xi16> {
  %0 = arith.constant dense<10> : vector<8xi32>
  %1 = arith.shrsi %a, %0 : vector<8xi32>
  %2 = arith.constant dense<0> : vector<8xi32>
  %3 = arith.maxsi %1, %2 : vector<8xi32>
  %4 = arith.constant dense<65535> : vector<8xi32>
  %5 = arith.minsi %3, %4 : vector<8xi32>
  %6 = arith.trunci %5 : vector<8xi32> to vector<8xi16>
  return %6 : vector<8xi16>
}

// CHECK-LABEL: "round_by_lane":
// CHECK: srshl
func.func @round_by_lane(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<15> : vector<8xi16>
  %1 = arith.andi %b, %0 : vector<8xi16>
  %2 = arith.extui %1 : vector<8xi16> to vector<8xi32>
  %3 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %4 = arith.constant dense<1> : vector<8xi32>
  %5 = arith.shli %4, %2 : vector<8xi32>
  %6 = arith.shrui %5, %4 : vector<8xi32>
  %7 = arith.addi %3, %6 : vector<8xi32>
  %8 = arith.shrsi %7, %2 : vector<8xi32>
  %9 = arith.trunci %8 : vector<8xi32> to vector<8xi16>
  return %9 : vector<8xi16>
}

// CHECK-LABEL: "add_high":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: addhn{{ }}
// CHECK-NEXT: addhn2{{ }}
// CHECK-NEXT: ret
func.func @add_high(%a: vector<8xi32>, %b: vector<8xi32>) -> vector<8xi16> {
  %0 = arith.addi %a, %b : vector<8xi32>
  %1 = arith.constant dense<16> : vector<8xi32>
  %2 = arith.shrui %0, %1 : vector<8xi32>
  %3 = arith.trunci %2 : vector<8xi32> to vector<8xi16>
  return %3 : vector<8xi16>
}

// CHECK-LABEL: "add_high_rounded":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: raddhn{{ }}
// CHECK-NEXT: ret
func.func @add_high_rounded(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi8> {
  %0 = arith.addi %a, %b : vector<8xi16>
  %1 = arith.constant dense<128> : vector<8xi16>
  %2 = arith.addi %0, %1 : vector<8xi16>
  %3 = arith.constant dense<8> : vector<8xi16>
  %4 = arith.shrui %2, %3 : vector<8xi16>
  %5 = arith.trunci %4 : vector<8xi16> to vector<8xi8>
  return %5 : vector<8xi8>
}

// CHECK-LABEL: "sub_high":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: subhn{{ }}
// CHECK-NEXT: ret
func.func @sub_high(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi16> {
  %0 = arith.subi %a, %b : vector<4xi32>
  %1 = arith.constant dense<16> : vector<4xi32>
  %2 = arith.shrsi %0, %1 : vector<4xi32>
  %3 = arith.trunci %2 : vector<4xi32> to vector<4xi16>
  return %3 : vector<4xi16>
}

// CHECK-LABEL: "divide_by_255":
// CHECK: raddhn
func.func @divide_by_255(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %2 = arith.muli %0, %1 : vector<16xi32>
  %3 = arith.constant dense<128> : vector<16xi32>
  %4 = arith.addi %2, %3 : vector<16xi32>
  %5 = arith.constant dense<8> : vector<16xi32>
  %6 = arith.shrui %4, %5 : vector<16xi32>
  %7 = arith.addi %4, %6 : vector<16xi32>
  %8 = arith.shrui %7, %5 : vector<16xi32>
  %9 = arith.trunci %8 : vector<16xi32> to vector<16xi8>
  return %9 : vector<16xi8>
}

// CHECK-LABEL: "q15_rounded":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqrdmulh{{ }}
// CHECK-NEXT: ret
func.func @q15_rounded(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.extsi %b : vector<8xi16> to vector<8xi32>
  %2 = arith.muli %0, %1 : vector<8xi32>
  %3 = arith.constant dense<16384> : vector<8xi32>
  %4 = arith.addi %2, %3 : vector<8xi32>
  %5 = arith.constant dense<15> : vector<8xi32>
  %6 = arith.shrsi %4, %5 : vector<8xi32>
  %7 = arith.constant dense<32767> : vector<8xi32>
  %8 = arith.minsi %6, %7 : vector<8xi32>
  %9 = arith.trunci %8 : vector<8xi32> to vector<8xi16>
  return %9 : vector<8xi16>
}

// CHECK-LABEL: "q15_doubled":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqrdmulh{{ }}
// CHECK-NEXT: ret
func.func @q15_doubled(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi64>
  %1 = arith.extsi %b : vector<8xi16> to vector<8xi64>
  %2 = arith.muli %0, %1 : vector<8xi64>
  %3 = arith.constant dense<2> : vector<8xi64>
  %4 = arith.muli %2, %3 : vector<8xi64>
  %5 = arith.constant dense<32768> : vector<8xi64>
  %6 = arith.addi %4, %5 : vector<8xi64>
  %7 = arith.constant dense<16> : vector<8xi64>
  %8 = arith.shrsi %6, %7 : vector<8xi64>
  %9 = arith.constant dense<-32768> : vector<8xi64>
  %10 = arith.maxsi %8, %9 : vector<8xi64>
  %11 = arith.constant dense<32767> : vector<8xi64>
  %12 = arith.minsi %10, %11 : vector<8xi64>
  %13 = arith.trunci %12 : vector<8xi64> to vector<8xi16>
  return %13 : vector<8xi16>
}

// CHECK-LABEL: "q31_unless_least":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqrdmulh{{ }}
// CHECK-NEXT: ret
func.func @q31_unless_least(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.cmpi eq, %a, %b : vector<4xi32>
  %1 = arith.constant dense<-2147483648> : vector<4xi32>
  %2 = arith.cmpi eq, %a, %1 : vector<4xi32>
  %3 = arith.andi %0, %2 : vector<4xi1>
  %4 = arith.extsi %a : vector<4xi32> to vector<4xi64>
  %5 = arith.extsi %b : vector<4xi32> to vector<4xi64>
  %6 = arith.muli %4, %5 : vector<4xi64>
  %7 = arith.constant dense<1073741824> : vector<4xi64>
  %8 = arith.addi %6, %7 : vector<4xi64>
  %9 = arith.constant dense<31> : vector<4xi64>
  %10 = arith.shrsi %8, %9 : vector<4xi64>
  %11 = arith.trunci %10 : vector<4xi64> to vector<4xi32>
  %12 = arith.constant dense<2147483647> : vector<4xi32>
  %13 = arith.select %3, %12, %11 : vector<4xi1>, vector<4xi32>
  return %13 : vector<4xi32>
}

// CHECK-LABEL: "q15_by_constant":
// CHECK: sqrdmulh
func.func @q15_by_constant(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.constant dense<23170> : vector<8xi32>
  %2 = arith.muli %0, %1 : vector<8xi32>
  %3 = arith.constant dense<16384> : vector<8xi32>
  %4 = arith.addi %2, %3 : vector<8xi32>
  %5 = arith.constant dense<15> : vector<8xi32>
  %6 = arith.shrsi %4, %5 : vector<8xi32>
  %7 = arith.trunci %6 : vector<8xi32> to vector<8xi16>
  return %7 : vector<8xi16>
}

// CHECK-LABEL: "q12_by_constant":
// CHECK: sqrdmulh
func.func @q12_by_constant(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.constant dense<2896> : vector<8xi32>
  %2 = arith.muli %0, %1 : vector<8xi32>
  %3 = arith.constant dense<2048> : vector<8xi32>
  %4 = arith.addi %2, %3 : vector<8xi32>
  %5 = arith.constant dense<12> : vector<8xi32>
  %6 = arith.shrsi %4, %5 : vector<8xi32>
  %7 = arith.trunci %6 : vector<8xi32> to vector<8xi16>
  return %7 : vector<8xi16>
}

// CHECK-LABEL: "upper_half":
// CHECK: uzp2
func.func @upper_half(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extui %a : vector<8xi16> to vector<8xi32>
  %1 = arith.extui %b : vector<8xi16> to vector<8xi32>
  %2 = arith.muli %0, %1 : vector<8xi32>
  %3 = arith.constant dense<16> : vector<8xi32>
  %4 = arith.shrui %2, %3 : vector<8xi32>
  %5 = arith.trunci %4 : vector<8xi32> to vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "all":
func.func @all(%i8: memref<16x4x32xi8>,
               %i16: memref<16x4x32xi16>,
               %i32: memref<16x4x32xi32>,
               %out_i8: memref<16x26x32xi8>,
               %out_i16: memref<16x26x32xi16>,
               %out_i32: memref<16x26x32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  scf.for %round = %c0 to %c16 step %c1 {
    %a_16xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %b_16xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %a_8xi16 = vector.load %i16[%round, %c0, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %b_8xi16 = vector.load %i16[%round, %c1, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %a_4xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %b_4xi32 = vector.load %i32[%round, %c1, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %a_16xi16 = vector.load %i16[%round, %c0, %c0] : memref<16x4x32xi16>, vector<16xi16>
    %a_8xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<8xi32>
    %b_8xi32 = vector.load %i32[%round, %c1, %c0] : memref<16x4x32xi32>, vector<8xi32>
    %mean_by_bits = func.call @mean_by_bits(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row0 = arith.constant 0 : index
    vector.store %mean_by_bits, %out_i8[%round, %row0, %c0] : memref<16x26x32xi8>, vector<16xi8>
    %mean_up_by_bits = func.call @mean_up_by_bits(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row1 = arith.constant 1 : index
    vector.store %mean_up_by_bits, %out_i16[%round, %row1, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %mean_up_by_halves = func.call @mean_up_by_halves(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row2 = arith.constant 2 : index
    vector.store %mean_up_by_halves, %out_i32[%round, %row2, %c0] : memref<16x26x32xi32>, vector<4xi32>
    %mean_up_reordered = func.call @mean_up_reordered(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row3 = arith.constant 3 : index
    vector.store %mean_up_reordered, %out_i8[%round, %row3, %c0] : memref<16x26x32xi8>, vector<16xi8>
    %mean_by_division = func.call @mean_by_division(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row4 = arith.constant 4 : index
    vector.store %mean_by_division, %out_i16[%round, %row4, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %mean_signed = func.call @mean_signed(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row5 = arith.constant 5 : index
    vector.store %mean_signed, %out_i8[%round, %row5, %c0] : memref<16x26x32xi8>, vector<16xi8>
    %halved_difference = func.call @halved_difference(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row6 = arith.constant 6 : index
    vector.store %halved_difference, %out_i8[%round, %row6, %c0] : memref<16x26x32xi8>, vector<16xi8>
    %round_widened = func.call @round_widened(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row7 = arith.constant 7 : index
    vector.store %round_widened, %out_i16[%round, %row7, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %round_by_last_bit = func.call @round_by_last_bit(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row8 = arith.constant 8 : index
    vector.store %round_by_last_bit, %out_i32[%round, %row8, %c0] : memref<16x26x32xi32>, vector<4xi32>
    %round_in_two_steps = func.call @round_in_two_steps(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row9 = arith.constant 9 : index
    vector.store %round_in_two_steps, %out_i32[%round, %row9, %c0] : memref<16x26x32xi32>, vector<4xi32>
    %round_accumulate = func.call @round_accumulate(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row10 = arith.constant 10 : index
    vector.store %round_accumulate, %out_i16[%round, %row10, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %round_and_cut = func.call @round_and_cut(%a_8xi16) : (vector<8xi16>) -> vector<8xi8>
    %row11 = arith.constant 11 : index
    vector.store %round_and_cut, %out_i8[%round, %row11, %c0] : memref<16x26x32xi8>, vector<8xi8>
    %round_and_saturate = func.call @round_and_saturate(%a_4xi32) : (vector<4xi32>) -> vector<4xi16>
    %row12 = arith.constant 12 : index
    vector.store %round_and_saturate, %out_i16[%round, %row12, %c0] : memref<16x26x32xi16>, vector<4xi16>
    %round_unsigned_saturate = func.call @round_unsigned_saturate(%a_16xi16) : (vector<16xi16>) -> vector<16xi8>
    %row13 = arith.constant 13 : index
    vector.store %round_unsigned_saturate, %out_i8[%round, %row13, %c0] : memref<16x26x32xi8>, vector<16xi8>
    %shift_and_saturate = func.call @shift_and_saturate(%a_8xi32) : (vector<8xi32>) -> vector<8xi16>
    %row14 = arith.constant 14 : index
    vector.store %shift_and_saturate, %out_i16[%round, %row14, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %round_by_lane = func.call @round_by_lane(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row15 = arith.constant 15 : index
    vector.store %round_by_lane, %out_i16[%round, %row15, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %add_high = func.call @add_high(%a_8xi32, %b_8xi32) : (vector<8xi32>, vector<8xi32>) -> vector<8xi16>
    %row16 = arith.constant 16 : index
    vector.store %add_high, %out_i16[%round, %row16, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %add_high_rounded = func.call @add_high_rounded(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi8>
    %row17 = arith.constant 17 : index
    vector.store %add_high_rounded, %out_i8[%round, %row17, %c0] : memref<16x26x32xi8>, vector<8xi8>
    %sub_high = func.call @sub_high(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi16>
    %row18 = arith.constant 18 : index
    vector.store %sub_high, %out_i16[%round, %row18, %c0] : memref<16x26x32xi16>, vector<4xi16>
    %divide_by_255 = func.call @divide_by_255(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row19 = arith.constant 19 : index
    vector.store %divide_by_255, %out_i8[%round, %row19, %c0] : memref<16x26x32xi8>, vector<16xi8>
    %q15_rounded = func.call @q15_rounded(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row20 = arith.constant 20 : index
    vector.store %q15_rounded, %out_i16[%round, %row20, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %q15_doubled = func.call @q15_doubled(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row21 = arith.constant 21 : index
    vector.store %q15_doubled, %out_i16[%round, %row21, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %q31_unless_least = func.call @q31_unless_least(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row22 = arith.constant 22 : index
    vector.store %q31_unless_least, %out_i32[%round, %row22, %c0] : memref<16x26x32xi32>, vector<4xi32>
    %q15_by_constant = func.call @q15_by_constant(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row23 = arith.constant 23 : index
    vector.store %q15_by_constant, %out_i16[%round, %row23, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %q12_by_constant = func.call @q12_by_constant(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row24 = arith.constant 24 : index
    vector.store %q12_by_constant, %out_i16[%round, %row24, %c0] : memref<16x26x32xi16>, vector<8xi16>
    %upper_half = func.call @upper_half(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row25 = arith.constant 25 : index
    vector.store %upper_half, %out_i16[%round, %row25, %c0] : memref<16x26x32xi16>, vector<8xi16>
  }
  return
}
