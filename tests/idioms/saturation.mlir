// Saturating arithmetic and narrowing, in many spellings.
// RUN: rappel compile %s --target neon | FileCheck %s
// RUN: rappel eval %s --entry all --seed 1 --save %t.want
// RUN: rappel run %s --entry all --seed 1 --target neon --save %t.got
// RUN: diff -r %t.want %t.got

// CHECK-LABEL: "uadd_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqadd{{ }}
// CHECK-NEXT: ret
func.func @uadd_widened(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %2 = arith.addi %0, %1 : vector<16xi32>
  %3 = arith.constant dense<255> : vector<16xi32>
  %4 = arith.minsi %2, %3 : vector<16xi32>
  %5 = arith.trunci %4 : vector<16xi32> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "uadd_chosen_after_trunc":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqadd{{ }}
// CHECK-NEXT: ret
func.func @uadd_chosen_after_trunc(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi16>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi16>
  %2 = arith.addi %0, %1 : vector<16xi16>
  %3 = arith.constant dense<255> : vector<16xi16>
  %4 = arith.cmpi ugt, %2, %3 : vector<16xi16>
  %5 = arith.trunci %2 : vector<16xi16> to vector<16xi8>
  %6 = arith.constant dense<-1> : vector<16xi8>
  %7 = arith.select %4, %6, %5 : vector<16xi1>, vector<16xi8>
  return %7 : vector<16xi8>
}

// CHECK-LABEL: "uadd_by_carry":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqadd{{ }}
// CHECK-NEXT: ret
func.func @uadd_by_carry(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %2 = arith.addi %0, %1 : vector<16xi32>
  %3 = arith.constant dense<8> : vector<16xi32>
  %4 = arith.shrui %2, %3 : vector<16xi32>
  %5 = arith.constant dense<0> : vector<16xi32>
  %6 = arith.subi %5, %4 : vector<16xi32>
  %7 = arith.ori %2, %6 : vector<16xi32>
  %8 = arith.trunci %7 : vector<16xi32> to vector<16xi8>
  return %8 : vector<16xi8>
}

// CHECK-LABEL: "uadd_by_wrap":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqadd{{ }}
// CHECK-NEXT: ret
func.func @uadd_by_wrap(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.addi %a, %b : vector<8xi16>
  %1 = arith.cmpi uge, %0, %b : vector<8xi16>
  %2 = arith.constant dense<-1> : vector<8xi16>
  %3 = arith.select %1, %0, %2 : vector<8xi1>, vector<8xi16>
  return %3 : vector<8xi16>
}

// CHECK-LABEL: "uadd_by_mask":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqadd{{ }}
// CHECK-NEXT: ret
func.func @uadd_by_mask(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.addi %a, %b : vector<4xi32>
  %1 = arith.cmpi ult, %0, %a : vector<4xi32>
  %2 = arith.extui %1 : vector<4xi1> to vector<4xi32>
  %3 = arith.constant dense<0> : vector<4xi32>
  %4 = arith.subi %3, %2 : vector<4xi32>
  %5 = arith.ori %0, %4 : vector<4xi32>
  return %5 : vector<4xi32>
}

// CHECK-LABEL: "uadd_by_room":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqadd{{ }}
// CHECK-NEXT: ret
func.func @uadd_by_room(%a: vector<8xi8>, %b: vector<8xi8>) -> vector<8xi8> {
  %0 = arith.constant dense<-1> : vector<8xi8>
  %1 = arith.subi %0, %b : vector<8xi8>
  %2 = arith.cmpi ugt, %a, %1 : vector<8xi8>
  %3 = arith.addi %a, %b : vector<8xi8>
  %4 = arith.select %2, %0, %3 : vector<8xi1>, vector<8xi8>
  return %4 : vector<8xi8>
}

// CHECK-LABEL: "uadd_constant":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: movi{{ }}
// CHECK-NEXT: uqadd{{ }}
// CHECK-NEXT: ret
func.func @uadd_constant(%a: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi16>
  %1 = arith.constant dense<40> : vector<16xi16>
  %2 = arith.addi %0, %1 : vector<16xi16>
  %3 = arith.constant dense<255> : vector<16xi16>
  %4 = arith.minui %2, %3 : vector<16xi16>
  %5 = arith.trunci %4 : vector<16xi16> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "usub_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqsub{{ }}
// CHECK-NEXT: ret
func.func @usub_widened(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extui %b : vector<16xi8> to vector<16xi32>
  %2 = arith.subi %0, %1 : vector<16xi32>
  %3 = arith.constant dense<0> : vector<16xi32>
  %4 = arith.maxsi %2, %3 : vector<16xi32>
  %5 = arith.trunci %4 : vector<16xi32> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "usub_by_compare":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqsub{{ }}
// CHECK-NEXT: ret
func.func @usub_by_compare(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.cmpi ugt, %a, %b : vector<8xi16>
  %1 = arith.subi %a, %b : vector<8xi16>
  %2 = arith.constant dense<0> : vector<8xi16>
  %3 = arith.select %0, %1, %2 : vector<8xi1>, vector<8xi16>
  return %3 : vector<8xi16>
}

// CHECK-LABEL: "usub_by_min":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqsub{{ }}
// CHECK-NEXT: ret
func.func @usub_by_min(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.minui %a, %b : vector<4xi32>
  %1 = arith.subi %a, %0 : vector<4xi32>
  return %1 : vector<4xi32>
}

// CHECK-LABEL: "usub_constant":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: movi{{ }}
// CHECK-NEXT: uqsub{{ }}
// CHECK-NEXT: ret
func.func @usub_constant(%a: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi16>
  %1 = arith.constant dense<16> : vector<16xi16>
  %2 = arith.subi %0, %1 : vector<16xi16>
  %3 = arith.constant dense<0> : vector<16xi16>
  %4 = arith.cmpi slt, %2, %3 : vector<16xi16>
  %5 = arith.select %4, %3, %2 : vector<16xi1>, vector<16xi16>
  %6 = arith.trunci %5 : vector<16xi16> to vector<16xi8>
  return %6 : vector<16xi8>
}

// CHECK-LABEL: "sadd_by_two_tests":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqadd{{ }}
// CHECK-NEXT: ret
func.func @sadd_by_two_tests(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.extsi %b : vector<8xi16> to vector<8xi32>
  %2 = arith.addi %0, %1 : vector<8xi32>
  %3 = arith.constant dense<32767> : vector<8xi32>
  %4 = arith.cmpi sgt, %2, %3 : vector<8xi32>
  %5 = arith.constant dense<-32768> : vector<8xi32>
  %6 = arith.cmpi slt, %2, %5 : vector<8xi32>
  %7 = arith.select %6, %5, %2 : vector<8xi1>, vector<8xi32>
  %8 = arith.select %4, %3, %7 : vector<8xi1>, vector<8xi32>
  %9 = arith.trunci %8 : vector<8xi32> to vector<8xi16>
  return %9 : vector<8xi16>
}

// CHECK-LABEL: "sadd_by_signs":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqadd{{ }}
// CHECK-NEXT: ret
func.func @sadd_by_signs(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.xori %a, %b : vector<4xi32>
  %1 = arith.constant dense<-1> : vector<4xi32>
  %2 = arith.xori %0, %1 : vector<4xi32>
  %3 = arith.addi %a, %b : vector<4xi32>
  %4 = arith.xori %a, %3 : vector<4xi32>
  %5 = arith.andi %2, %4 : vector<4xi32>
  %6 = arith.constant dense<0> : vector<4xi32>
  %7 = arith.cmpi slt, %5, %6 : vector<4xi32>
  %8 = arith.constant dense<31> : vector<4xi32>
  %9 = arith.shrui %a, %8 : vector<4xi32>
  %10 = arith.constant dense<2147483647> : vector<4xi32>
  %11 = arith.addi %9, %10 : vector<4xi32>
  %12 = arith.select %7, %11, %3 : vector<4xi1>, vector<4xi32>
  return %12 : vector<4xi32>
}

// CHECK-LABEL: "ssub_by_signs":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqsub{{ }}
// CHECK-NEXT: ret
func.func @ssub_by_signs(%a: vector<2xi64>, %b: vector<2xi64>) -> vector<2xi64> {
  %0 = arith.xori %a, %b : vector<2xi64>
  %1 = arith.subi %a, %b : vector<2xi64>
  %2 = arith.xori %a, %1 : vector<2xi64>
  %3 = arith.andi %0, %2 : vector<2xi64>
  %4 = arith.constant dense<0> : vector<2xi64>
  %5 = arith.cmpi slt, %3, %4 : vector<2xi64>
  %6 = arith.cmpi slt, %a, %4 : vector<2xi64>
  %7 = arith.constant dense<-9223372036854775808> : vector<2xi64>
  %8 = arith.constant dense<9223372036854775807> : vector<2xi64>
  %9 = arith.select %6, %7, %8 : vector<2xi1>, vector<2xi64>
  %10 = arith.select %5, %9, %1 : vector<2xi1>, vector<2xi64>
  return %10 : vector<2xi64>
}

// CHECK-LABEL: "ssub_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqsub{{ }}
// CHECK-NEXT: ret
func.func @ssub_widened(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extsi %a : vector<16xi8> to vector<16xi64>
  %1 = arith.extsi %b : vector<16xi8> to vector<16xi64>
  %2 = arith.subi %0, %1 : vector<16xi64>
  %3 = arith.constant dense<127> : vector<16xi64>
  %4 = arith.minsi %2, %3 : vector<16xi64>
  %5 = arith.constant dense<-128> : vector<16xi64>
  %6 = arith.maxsi %4, %5 : vector<16xi64>
  %7 = arith.trunci %6 : vector<16xi64> to vector<16xi8>
  return %7 : vector<16xi8>
}

// CHECK-LABEL: "abs_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqabs{{ }}
// CHECK-NEXT: ret
func.func @abs_widened(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = math.absi %0 : vector<8xi32>
  %2 = arith.constant dense<32767> : vector<8xi32>
  %3 = arith.minsi %1, %2 : vector<8xi32>
  %4 = arith.trunci %3 : vector<8xi32> to vector<8xi16>
  return %4 : vector<8xi16>
}

// CHECK-LABEL: "neg_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqneg{{ }}
// CHECK-NEXT: ret
func.func @neg_widened(%a: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extsi %a : vector<16xi8> to vector<16xi16>
  %1 = arith.constant dense<0> : vector<16xi16>
  %2 = arith.subi %1, %0 : vector<16xi16>
  %3 = arith.constant dense<127> : vector<16xi16>
  %4 = arith.minsi %2, %3 : vector<16xi16>
  %5 = arith.trunci %4 : vector<16xi16> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "shl_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqshl{{ }}
// CHECK-NEXT: ret
func.func @shl_widened(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.extsi %a : vector<8xi16> to vector<8xi32>
  %1 = arith.constant dense<3> : vector<8xi32>
  %2 = arith.shli %0, %1 : vector<8xi32>
  %3 = arith.constant dense<-32768> : vector<8xi32>
  %4 = arith.maxsi %2, %3 : vector<8xi32>
  %5 = arith.constant dense<32767> : vector<8xi32>
  %6 = arith.minsi %4, %5 : vector<8xi32>
  %7 = arith.trunci %6 : vector<8xi32> to vector<8xi16>
  return %7 : vector<8xi16>
}

// CHECK-LABEL: "ushl_widened":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqshl{{ }}
// CHECK-NEXT: ret
func.func @ushl_widened(%a: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi16>
  %1 = arith.constant dense<2> : vector<16xi16>
  %2 = arith.shli %0, %1 : vector<16xi16>
  %3 = arith.constant dense<255> : vector<16xi16>
  %4 = arith.minui %2, %3 : vector<16xi16>
  %5 = arith.trunci %4 : vector<16xi16> to vector<16xi8>
  return %5 : vector<16xi8>
}

// CHECK-LABEL: "pack_words_to_bytes":
// CHECK: sqxtun
func.func @pack_words_to_bytes(%a: vector<8xi32>) -> vector<8xi8> {
  %0 = arith.constant dense<0> : vector<8xi32>
  %1 = arith.maxsi %a, %0 : vector<8xi32>
  %2 = arith.constant dense<255> : vector<8xi32>
  %3 = arith.minsi %1, %2 : vector<8xi32>
  %4 = arith.trunci %3 : vector<8xi32> to vector<8xi8>
  return %4 : vector<8xi8>
}

// CHECK-LABEL: "pack_signed":
// CHECK: sqxtn
func.func @pack_signed(%a: vector<16xi32>) -> vector<16xi8> {
  %0 = arith.constant dense<-128> : vector<16xi32>
  %1 = arith.maxsi %a, %0 : vector<16xi32>
  %2 = arith.constant dense<127> : vector<16xi32>
  %3 = arith.minsi %1, %2 : vector<16xi32>
  %4 = arith.trunci %3 : vector<16xi32> to vector<16xi8>
  return %4 : vector<16xi8>
}

// CHECK-LABEL: "pack_unsigned":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uqxtn{{ }}
// CHECK-NEXT: uqxtn2{{ }}
// CHECK-NEXT: ret
func.func @pack_unsigned(%a: vector<8xi32>) -> vector<8xi16> {
  %0 = arith.constant dense<65536> : vector<8xi32>
  %1 = arith.cmpi ult, %a, %0 : vector<8xi32>
  %2 = arith.constant dense<65535> : vector<8xi32>
  %3 = arith.select %1, %a, %2 : vector<8xi1>, vector<8xi32>
  %4 = arith.trunci %3 : vector<8xi32> to vector<8xi16>
  return %4 : vector<8xi16>
}

// CHECK-LABEL: "pack_by_high_bits":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sqxtun{{ }}
// CHECK-NEXT: ret
func.func @pack_by_high_bits(%a: vector<8xi16>) -> vector<8xi8> {
  %0 = arith.constant dense<-256> : vector<8xi16>
  %1 = arith.andi %a, %0 : vector<8xi16>
  %2 = arith.constant dense<0> : vector<8xi16>
  %3 = arith.cmpi ne, %1, %2 : vector<8xi16>
  %4 = arith.constant dense<-1> : vector<8xi16>
  %5 = arith.xori %a, %4 : vector<8xi16>
  %6 = arith.constant dense<15> : vector<8xi16>
  %7 = arith.shrsi %5, %6 : vector<8xi16>
  %8 = arith.select %3, %7, %a : vector<8xi1>, vector<8xi16>
  %9 = arith.trunci %8 : vector<8xi16> to vector<8xi8>
  return %9 : vector<8xi8>
}

// CHECK-LABEL: "pack_to_studio_range":
// CHECK: sqxtun
func.func @pack_to_studio_range(%a: vector<16xi16>) -> vector<16xi8> {
  %0 = arith.constant dense<16> : vector<16xi16>
  %1 = arith.maxsi %a, %0 : vector<16xi16>
  %2 = arith.constant dense<235> : vector<16xi16>
  %3 = arith.minsi %1, %2 : vector<16xi16>
  %4 = arith.trunci %3 : vector<16xi16> to vector<16xi8>
  return %4 : vector<16xi8>
}

// CHECK-LABEL: "quantize":
// CHECK: fcvtns
func.func @quantize(%a: vector<8xf32>) -> vector<8xi16> {
  %0 = math.roundeven %a : vector<8xf32>
  %1 = arith.constant dense<-32768.0> : vector<8xf32>
  %2 = arith.maximumf %0, %1 : vector<8xf32>
  %3 = arith.constant dense<32767.0> : vector<8xf32>
  %4 = arith.minimumf %2, %3 : vector<8xf32>
  %5 = arith.fptosi %4 : vector<8xf32> to vector<8xi32>
  %6 = arith.trunci %5 : vector<8xi32> to vector<8xi16>
  return %6 : vector<8xi16>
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
               %out_i64: memref<16x25x32xi64>) {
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
    %a_8xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %b_8xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %a_2xi64 = vector.load %i64[%round, %c0, %c0] : memref<16x4x32xi64>, vector<2xi64>
    %b_2xi64 = vector.load %i64[%round, %c1, %c0] : memref<16x4x32xi64>, vector<2xi64>
    %a_8xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<8xi32>
    %a_16xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<16xi32>
    %a_16xi16 = vector.load %i16[%round, %c0, %c0] : memref<16x4x32xi16>, vector<16xi16>
    %a_8xf32 = vector.load %f32[%round, %c0, %c0] : memref<16x4x32xf32>, vector<8xf32>
    %uadd_widened = func.call @uadd_widened(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row0 = arith.constant 0 : index
    vector.store %uadd_widened, %out_i8[%round, %row0, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %uadd_chosen_after_trunc = func.call @uadd_chosen_after_trunc(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row1 = arith.constant 1 : index
    vector.store %uadd_chosen_after_trunc, %out_i8[%round, %row1, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %uadd_by_carry = func.call @uadd_by_carry(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row2 = arith.constant 2 : index
    vector.store %uadd_by_carry, %out_i8[%round, %row2, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %uadd_by_wrap = func.call @uadd_by_wrap(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row3 = arith.constant 3 : index
    vector.store %uadd_by_wrap, %out_i16[%round, %row3, %c0] : memref<16x25x32xi16>, vector<8xi16>
    %uadd_by_mask = func.call @uadd_by_mask(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row4 = arith.constant 4 : index
    vector.store %uadd_by_mask, %out_i32[%round, %row4, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %uadd_by_room = func.call @uadd_by_room(%a_8xi8, %b_8xi8) : (vector<8xi8>, vector<8xi8>) -> vector<8xi8>
    %row5 = arith.constant 5 : index
    vector.store %uadd_by_room, %out_i8[%round, %row5, %c0] : memref<16x25x32xi8>, vector<8xi8>
    %uadd_constant = func.call @uadd_constant(%a_16xi8) : (vector<16xi8>) -> vector<16xi8>
    %row6 = arith.constant 6 : index
    vector.store %uadd_constant, %out_i8[%round, %row6, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %usub_widened = func.call @usub_widened(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row7 = arith.constant 7 : index
    vector.store %usub_widened, %out_i8[%round, %row7, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %usub_by_compare = func.call @usub_by_compare(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row8 = arith.constant 8 : index
    vector.store %usub_by_compare, %out_i16[%round, %row8, %c0] : memref<16x25x32xi16>, vector<8xi16>
    %usub_by_min = func.call @usub_by_min(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row9 = arith.constant 9 : index
    vector.store %usub_by_min, %out_i32[%round, %row9, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %usub_constant = func.call @usub_constant(%a_16xi8) : (vector<16xi8>) -> vector<16xi8>
    %row10 = arith.constant 10 : index
    vector.store %usub_constant, %out_i8[%round, %row10, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %sadd_by_two_tests = func.call @sadd_by_two_tests(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row11 = arith.constant 11 : index
    vector.store %sadd_by_two_tests, %out_i16[%round, %row11, %c0] : memref<16x25x32xi16>, vector<8xi16>
    %sadd_by_signs = func.call @sadd_by_signs(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row12 = arith.constant 12 : index
    vector.store %sadd_by_signs, %out_i32[%round, %row12, %c0] : memref<16x25x32xi32>, vector<4xi32>
    %ssub_by_signs = func.call @ssub_by_signs(%a_2xi64, %b_2xi64) : (vector<2xi64>, vector<2xi64>) -> vector<2xi64>
    %row13 = arith.constant 13 : index
    vector.store %ssub_by_signs, %out_i64[%round, %row13, %c0] : memref<16x25x32xi64>, vector<2xi64>
    %ssub_widened = func.call @ssub_widened(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row14 = arith.constant 14 : index
    vector.store %ssub_widened, %out_i8[%round, %row14, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %abs_widened = func.call @abs_widened(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row15 = arith.constant 15 : index
    vector.store %abs_widened, %out_i16[%round, %row15, %c0] : memref<16x25x32xi16>, vector<8xi16>
    %neg_widened = func.call @neg_widened(%a_16xi8) : (vector<16xi8>) -> vector<16xi8>
    %row16 = arith.constant 16 : index
    vector.store %neg_widened, %out_i8[%round, %row16, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %shl_widened = func.call @shl_widened(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row17 = arith.constant 17 : index
    vector.store %shl_widened, %out_i16[%round, %row17, %c0] : memref<16x25x32xi16>, vector<8xi16>
    %ushl_widened = func.call @ushl_widened(%a_16xi8) : (vector<16xi8>) -> vector<16xi8>
    %row18 = arith.constant 18 : index
    vector.store %ushl_widened, %out_i8[%round, %row18, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %pack_words_to_bytes = func.call @pack_words_to_bytes(%a_8xi32) : (vector<8xi32>) -> vector<8xi8>
    %row19 = arith.constant 19 : index
    vector.store %pack_words_to_bytes, %out_i8[%round, %row19, %c0] : memref<16x25x32xi8>, vector<8xi8>
    %pack_signed = func.call @pack_signed(%a_16xi32) : (vector<16xi32>) -> vector<16xi8>
    %row20 = arith.constant 20 : index
    vector.store %pack_signed, %out_i8[%round, %row20, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %pack_unsigned = func.call @pack_unsigned(%a_8xi32) : (vector<8xi32>) -> vector<8xi16>
    %row21 = arith.constant 21 : index
    vector.store %pack_unsigned, %out_i16[%round, %row21, %c0] : memref<16x25x32xi16>, vector<8xi16>
    %pack_by_high_bits = func.call @pack_by_high_bits(%a_8xi16) : (vector<8xi16>) -> vector<8xi8>
    %row22 = arith.constant 22 : index
    vector.store %pack_by_high_bits, %out_i8[%round, %row22, %c0] : memref<16x25x32xi8>, vector<8xi8>
    %pack_to_studio_range = func.call @pack_to_studio_range(%a_16xi16) : (vector<16xi16>) -> vector<16xi8>
    %row23 = arith.constant 23 : index
    vector.store %pack_to_studio_range, %out_i8[%round, %row23, %c0] : memref<16x25x32xi8>, vector<16xi8>
    %quantize = func.call @quantize(%a_8xf32) : (vector<8xf32>) -> vector<8xi16>
    %row24 = arith.constant 24 : index
    vector.store %quantize, %out_i16[%round, %row24, %c0] : memref<16x25x32xi16>, vector<8xi16>
  }
  return
}
