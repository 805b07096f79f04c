// Bit fields, masks, shuffles with zeros and conversions, in many spellings.
// RUN: rappel compile %s --target neon | FileCheck %s
// RUN: rappel eval %s --entry all --seed 1 --save %t.want
// RUN: rappel run %s --entry all --seed 1 --target neon --save %t.got
// RUN: diff -r %t.want %t.got

// CHECK-LABEL: "choice_by_xor":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: bsl{{ }}
// CHECK-NEXT: mov{{ }}
// CHECK-NEXT: ret
func.func @choice_by_xor(%a: vector<4xi32>, %b: vector<4xi32>, %c: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.xori %a, %b : vector<4xi32>
  %1 = arith.andi %0, %c : vector<4xi32>
  %2 = arith.xori %1, %b : vector<4xi32>
  return %2 : vector<4xi32>
}

// CHECK-LABEL: "choice_by_masks":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: bsl{{ }}
// CHECK-NEXT: mov{{ }}
// CHECK-NEXT: ret
func.func @choice_by_masks(%a: vector<16xi8>, %b: vector<16xi8>, %c: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.andi %a, %c : vector<16xi8>
  %1 = arith.constant dense<-1> : vector<16xi8>
  %2 = arith.xori %c, %1 : vector<16xi8>
  %3 = arith.andi %2, %b : vector<16xi8>
  %4 = arith.ori %0, %3 : vector<16xi8>
  return %4 : vector<16xi8>
}

// CHECK-LABEL: "insert_left":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sli{{ }}
// CHECK-NEXT: ret
func.func @insert_left(%a: vector<16xi8>, %b: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.constant dense<15> : vector<16xi8>
  %1 = arith.andi %a, %0 : vector<16xi8>
  %2 = arith.constant dense<4> : vector<16xi8>
  %3 = arith.shli %b, %2 : vector<16xi8>
  %4 = arith.ori %1, %3 : vector<16xi8>
  return %4 : vector<16xi8>
}

// CHECK-LABEL: "insert_right":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: sri{{ }}
// CHECK-NEXT: ret
func.func @insert_right(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<-2048> : vector<8xi16>
  %1 = arith.andi %a, %0 : vector<8xi16>
  %2 = arith.constant dense<5> : vector<8xi16>
  %3 = arith.shrui %b, %2 : vector<8xi16>
  %4 = arith.ori %1, %3 : vector<8xi16>
  return %4 : vector<8xi16>
}

// CHECK-LABEL: "rotate_by_half":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: rev32{{ }}
// CHECK-NEXT: ret
func.func @rotate_by_half(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<16> : vector<4xi32>
  %1 = arith.shli %a, %0 : vector<4xi32>
  %2 = arith.shrui %a, %0 : vector<4xi32>
  %3 = arith.ori %1, %2 : vector<4xi32>
  return %3 : vector<4xi32>
}

// CHECK-LABEL: "rotate_by_seven":
// CHECK: {{s[lr]i}}
func.func @rotate_by_seven(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<7> : vector<4xi32>
  %1 = arith.shli %a, %0 : vector<4xi32>
  %2 = arith.constant dense<25> : vector<4xi32>
  %3 = arith.shrui %a, %2 : vector<4xi32>
  %4 = arith.ori %1, %3 : vector<4xi32>
  return %4 : vector<4xi32>
}

// CHECK-LABEL: "swap_bytes":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: rev32{{ }}
// CHECK-NEXT: ret
func.func @swap_bytes(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<24> : vector<4xi32>
  %1 = arith.shli %a, %0 : vector<4xi32>
  %2 = arith.constant dense<65280> : vector<4xi32>
  %3 = arith.andi %a, %2 : vector<4xi32>
  %4 = arith.constant dense<8> : vector<4xi32>
  %5 = arith.shli %3, %4 : vector<4xi32>
  %6 = arith.ori %1, %5 : vector<4xi32>
  %7 = arith.shrui %a, %4 : vector<4xi32>
  %8 = arith.andi %7, %2 : vector<4xi32>
  %9 = arith.ori %6, %8 : vector<4xi32>
  %10 = arith.shrui %a, %0 : vector<4xi32>
  %11 = arith.ori %9, %10 : vector<4xi32>
  return %11 : vector<4xi32>
}

// CHECK-LABEL: "swap_bytes_of_halfwords":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: rev16{{ }}
// CHECK-NEXT: ret
func.func @swap_bytes_of_halfwords(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<8> : vector<8xi16>
  %1 = arith.shli %a, %0 : vector<8xi16>
  %2 = arith.shrui %a, %0 : vector<8xi16>
  %3 = arith.ori %1, %2 : vector<8xi16>
  return %3 : vector<8xi16>
}

// CHECK-LABEL: "test_bits":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: cmtst{{ }}
// CHECK-NEXT: ret
func.func @test_bits(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.andi %a, %b : vector<8xi16>
  %1 = arith.constant dense<0> : vector<8xi16>
  %2 = arith.cmpi ne, %0, %1 : vector<8xi16>
  %3 = arith.extsi %2 : vector<8xi1> to vector<8xi16>
  return %3 : vector<8xi16>
}

// CHECK-LABEL: "nonzero":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: cmtst{{ }}
// CHECK-NEXT: ret
func.func @nonzero(%a: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.constant dense<0> : vector<16xi8>
  %1 = arith.cmpi ne, %a, %0 : vector<16xi8>
  %2 = arith.extsi %1 : vector<16xi1> to vector<16xi8>
  return %2 : vector<16xi8>
}

// CHECK-LABEL: "shift_or_zero":
// CHECK: ushl
func.func @shift_or_zero(%a: vector<8xi16>, %b: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<15> : vector<8xi16>
  %1 = arith.cmpi ugt, %b, %0 : vector<8xi16>
  %2 = arith.andi %b, %0 : vector<8xi16>
  %3 = arith.shrui %a, %2 : vector<8xi16>
  %4 = arith.constant dense<0> : vector<8xi16>
  %5 = arith.select %1, %4, %3 : vector<8xi1>, vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "count_matches":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: cmeq{{ }}
// CHECK-NEXT: sub{{ }}
// CHECK-NEXT: ret
func.func @count_matches(%a: vector<4xi32>, %b: vector<4xi32>, %c: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.cmpi eq, %b, %c : vector<4xi32>
  %1 = arith.constant dense<1> : vector<4xi32>
  %2 = arith.addi %a, %1 : vector<4xi32>
  %3 = arith.select %0, %2, %a : vector<4xi1>, vector<4xi32>
  return %3 : vector<4xi32>
}

// CHECK-LABEL: "add_if":
// CHECK: and
func.func @add_if(%a: vector<8xi16>, %b: vector<8xi16>, %c: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<0> : vector<8xi16>
  %1 = arith.cmpi sgt, %c, %0 : vector<8xi16>
  %2 = arith.addi %a, %b : vector<8xi16>
  %3 = arith.select %1, %2, %a : vector<8xi1>, vector<8xi16>
  return %3 : vector<8xi16>
}

// CHECK-LABEL: "sign":
// CHECK: cm
func.func @sign(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<0> : vector<8xi16>
  %1 = arith.cmpi sgt, %a, %0 : vector<8xi16>
  %2 = arith.extui %1 : vector<8xi1> to vector<8xi16>
  %3 = arith.cmpi slt, %a, %0 : vector<8xi16>
  %4 = arith.extui %3 : vector<8xi1> to vector<8xi16>
  %5 = arith.subi %2, %4 : vector<8xi16>
  return %5 : vector<8xi16>
}

// CHECK-LABEL: "negate_if":
// CHECK: neg
func.func @negate_if(%a: vector<4xi32>, %b: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<0> : vector<4xi32>
  %1 = arith.cmpi slt, %b, %0 : vector<4xi32>
  %2 = arith.subi %0, %a : vector<4xi32>
  %3 = arith.select %1, %2, %a : vector<4xi1>, vector<4xi32>
  return %3 : vector<4xi32>
}

// CHECK-LABEL: "any_match":
// CHECK: umaxv
func.func @any_match(%a: vector<16xi8>, %b: vector<16xi8>) -> i8 {
  %0 = arith.cmpi eq, %a, %b : vector<16xi8>
  %1 = vector.bitcast %0 : vector<16xi1> to vector<1xi16>
  %2 = vector.extract %1[0] : i16 from vector<1xi16>
  %3 = arith.constant 0 : i16
  %4 = arith.cmpi ne, %2, %3 : i16
  %5 = arith.extui %4 : i1 to i8
  return %5 : i8
}

// CHECK-LABEL: "all_match":
// CHECK: uminv
func.func @all_match(%a: vector<4xi32>, %b: vector<4xi32>) -> i8 {
  %0 = arith.cmpi eq, %a, %b : vector<4xi32>
  %1 = vector.reduction <and>, %0 : vector<4xi1> into i1
  %2 = arith.extui %1 : i1 to i8
  return %2 : i8
}

// CHECK-LABEL: "all_zero":
// CHECK: umaxv
func.func @all_zero(%a: vector<32xi8>) -> i8 {
  %0 = vector.reduction <or>, %a : vector<32xi8> into i8
  %1 = arith.constant 0 : i8
  %2 = arith.cmpi eq, %0, %1 : i8
  %3 = arith.extui %2 : i1 to i8
  return %3 : i8
}

// CHECK-LABEL: "matches_counted":
// CHECK: addv
func.func @matches_counted(%a: vector<16xi8>, %b: vector<16xi8>) -> i32 {
  %0 = arith.cmpi eq, %a, %b : vector<16xi8>
  %1 = vector.bitcast %0 : vector<16xi1> to vector<1xi16>
  %2 = vector.extract %1[0] : i16 from vector<1xi16>
  %3 = arith.extui %2 : i16 to i32
  %4 = math.ctpop %3 : i32
  return %4 : i32
}

// CHECK-LABEL: "first_match":
// CHECK: rbit
func.func @first_match(%a: vector<8xi16>, %b: vector<8xi16>) -> i8 {
  %0 = arith.cmpi eq, %a, %b : vector<8xi16>
  %1 = vector.bitcast %0 : vector<8xi1> to vector<1xi8>
  %2 = vector.extract %1[0] : i8 from vector<1xi8>
  %3 = math.cttz %2 : i8
  return %3 : i8
}

// CHECK-LABEL: "sign_bits":
// CHECK: addp
func.func @sign_bits(%a: vector<16xi8>) -> i16 {
  %0 = arith.constant dense<0> : vector<16xi8>
  %1 = arith.cmpi slt, %a, %0 : vector<16xi8>
  %2 = vector.bitcast %1 : vector<16xi1> to vector<1xi16>
  %3 = vector.extract %2[0] : i16 from vector<1xi16>
  return %3 : i16
}

// CHECK-LABEL: "sign_bits_of_words":
// CHECK: addv
func.func @sign_bits_of_words(%a: vector<4xi32>) -> i8 {
  %0 = arith.constant dense<0> : vector<4xi32>
  %1 = arith.cmpi slt, %a, %0 : vector<4xi32>
  %2 = vector.bitcast %1 : vector<4xi1> to vector<1xi4>
  %3 = vector.extract %2[0] : i4 from vector<1xi4>
  %4 = arith.extui %3 : i4 to i8
  return %4 : i8
}

// CHECK-LABEL: "sign_bits_of_halfwords":
// CHECK: addv
func.func @sign_bits_of_halfwords(%a: vector<8xi16>) -> i8 {
  %0 = arith.constant dense<0> : vector<8xi16>
  %1 = arith.cmpi slt, %a, %0 : vector<8xi16>
  %2 = vector.bitcast %1 : vector<8xi1> to vector<1xi8>
  %3 = vector.extract %2[0] : i8 from vector<1xi8>
  return %3 : i8
}

// CHECK-LABEL: "parity_of_lanes":
// CHECK: eor
func.func @parity_of_lanes(%a: vector<4xi32>) -> i32 {
  %0 = vector.reduction <xor>, %a : vector<4xi32> into i32
  return %0 : i32
}

// CHECK-LABEL: "join_bytes":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: zip1{{ }}
// CHECK-NEXT: ret
func.func @join_bytes(%a: vector<8xi8>, %b: vector<8xi8>) -> vector<8xi16> {
  %0 = arith.extui %a : vector<8xi8> to vector<8xi16>
  %1 = arith.extui %b : vector<8xi8> to vector<8xi16>
  %2 = arith.constant dense<8> : vector<8xi16>
  %3 = arith.shli %1, %2 : vector<8xi16>
  %4 = arith.ori %0, %3 : vector<8xi16>
  return %4 : vector<8xi16>
}

// CHECK-LABEL: "widen_and_shift":
// CHECK: shll
func.func @widen_and_shift(%a: vector<16xi8>) -> vector<16xi16> {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi16>
  %1 = arith.constant dense<8> : vector<16xi16>
  %2 = arith.shli %0, %1 : vector<16xi16>
  return %2 : vector<16xi16>
}

// CHECK-LABEL: "slide_up":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: movi{{ }}
// CHECK-NEXT: ext{{ }}
// CHECK-NEXT: ret
func.func @slide_up(%a: vector<16xi8>) -> vector<16xi8> {
  %0 = arith.constant dense<0> : vector<16xi8>
  %1 = vector.shuffle %a, %0 [16, 16, 16, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] : vector<16xi8>, vector<16xi8>
  return %1 : vector<16xi8>
}

// CHECK-LABEL: "widen_by_zip":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: uxtl{{ }}
// CHECK-NEXT: ret
func.func @widen_by_zip(%a: vector<8xi8>) -> vector<8xi16> {
  %0 = arith.constant dense<0> : vector<8xi8>
  %1 = vector.shuffle %a, %0 [0, 8, 1, 8, 2, 8, 3, 8, 4, 8, 5, 8, 6, 8, 7, 8] : vector<8xi8>, vector<8xi8>
  %2 = vector.bitcast %1 : vector<16xi8> to vector<8xi16>
  return %2 : vector<8xi16>
}

// CHECK-LABEL: "clear_odd_lanes":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: movi{{ }}
// CHECK-NEXT: and{{ }}
// CHECK-NEXT: ret
func.func @clear_odd_lanes(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<0> : vector<8xi16>
  %1 = vector.shuffle %a, %0 [0, 8, 2, 8, 4, 8, 6, 8] : vector<8xi16>, vector<8xi16>
  return %1 : vector<8xi16>
}

// CHECK-LABEL: "times_nine":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: shl{{ }}
// CHECK-NEXT: add{{ }}
// CHECK-NEXT: ret
func.func @times_nine(%a: vector<2xi64>) -> vector<2xi64> {
  %0 = arith.constant dense<9> : vector<2xi64>
  %1 = arith.muli %a, %0 : vector<2xi64>
  return %1 : vector<2xi64>
}

// CHECK-LABEL: "times_constant":
// CHECK: shl
func.func @times_constant(%a: vector<2xi64>) -> vector<2xi64> {
  %0 = arith.constant dense<1022> : vector<2xi64>
  %1 = arith.muli %a, %0 : vector<2xi64>
  return %1 : vector<2xi64>
}

// CHECK-LABEL: "divide_by_seven":
// CHECK: mul
func.func @divide_by_seven(%a: vector<8xi16>) -> vector<8xi16> {
  %0 = arith.constant dense<7> : vector<8xi16>
  %1 = arith.divui %a, %0 : vector<8xi16>
  return %1 : vector<8xi16>
}

// CHECK-LABEL: "divide_by_ten":
// CHECK: mul
func.func @divide_by_ten(%a: vector<4xi32>) -> vector<4xi32> {
  %0 = arith.constant dense<10> : vector<4xi32>
  %1 = arith.divsi %a, %0 : vector<4xi32>
  return %1 : vector<4xi32>
}

// CHECK-LABEL: "to_fixed":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: fcvtzs{{ }}
// CHECK-NEXT: ret
func.func @to_fixed(%a: vector<4xf32>) -> vector<4xi32> {
  %0 = arith.constant dense<256.0> : vector<4xf32>
  %1 = arith.mulf %a, %0 : vector<4xf32>
  %2 = arith.fptosi %1 : vector<4xf32> to vector<4xi32>
  return %2 : vector<4xi32>
}

// CHECK-LABEL: "from_fixed":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: ucvtf{{ }}
// CHECK-NEXT: ret
func.func @from_fixed(%a: vector<4xi32>) -> vector<4xf32> {
  %0 = arith.uitofp %a : vector<4xi32> to vector<4xf32>
  %1 = arith.constant dense<65536.0> : vector<4xf32>
  %2 = arith.divf %0, %1 : vector<4xf32>
  return %2 : vector<4xf32>
}

// CHECK-LABEL: "round_down_to_int":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: fcvtms{{ }}
// CHECK-NEXT: ret
func.func @round_down_to_int(%a: vector<4xf32>) -> vector<4xi32> {
  %0 = math.floor %a : vector<4xf32>
  %1 = arith.fptosi %0 : vector<4xf32> to vector<4xi32>
  return %1 : vector<4xi32>
}

// CHECK-LABEL: "bytes_to_floats":
// CHECK: ucvtf
func.func @bytes_to_floats(%a: vector<16xi8>) -> vector<16xf32> {
  %0 = arith.uitofp %a : vector<16xi8> to vector<16xf32>
  return %0 : vector<16xf32>
}

// CHECK-LABEL: "float_choice":
// CHECK: fcmgt
func.func @float_choice(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<4xf32> {
  %0 = arith.cmpf ogt, %a, %b : vector<4xf32>
  %1 = arith.select %0, %a, %b : vector<4xi1>, vector<4xf32>
  return %1 : vector<4xf32>
}

// CHECK-LABEL: "float_greatest":
// CHECK-NEXT: .cfi_startproc
// CHECK-NEXT: fmax{{ }}
// CHECK-NEXT: fmaxv{{ }}
// CHECK-NEXT: ret
func.func @float_greatest(%a: vector<8xf32>) -> f32 {
  %0 = vector.reduction <maximumf>, %a : vector<8xf32> into f32
  return %0 : f32
}

// CHECK-LABEL: "least_of_longs":
// CHECK: cmgt
func.func @least_of_longs(%a: vector<2xi64>, %b: vector<2xi64>) -> vector<2xi64> {
  %0 = arith.minsi %a, %b : vector<2xi64>
  return %0 : vector<2xi64>
}

// CHECK-LABEL: "words_to_bytes":
// CHECK: uzp1
func.func @words_to_bytes(%a: vector<16xi32>) -> vector<16xi8> {
  %0 = arith.trunci %a : vector<16xi32> to vector<16xi8>
  return %0 : vector<16xi8>
}

// CHECK-LABEL: "all":
func.func @all(%i8: memref<16x4x32xi8>,
               %i16: memref<16x4x32xi16>,
               %i32: memref<16x4x32xi32>,
               %i64: memref<16x4x32xi64>,
               %f32: memref<16x4x32xf32>,
               %out_i8: memref<16x41x32xi8>,
               %out_i16: memref<16x41x32xi16>,
               %out_i32: memref<16x41x32xi32>,
               %out_i64: memref<16x41x32xi64>,
               %out_f32: memref<16x41x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  scf.for %round = %c0 to %c16 step %c1 {
    %a_4xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %b_4xi32 = vector.load %i32[%round, %c1, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %c_4xi32 = vector.load %i32[%round, %c2, %c0] : memref<16x4x32xi32>, vector<4xi32>
    %a_16xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %b_16xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %c_16xi8 = vector.load %i8[%round, %c2, %c0] : memref<16x4x32xi8>, vector<16xi8>
    %a_8xi16 = vector.load %i16[%round, %c0, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %b_8xi16 = vector.load %i16[%round, %c1, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %c_8xi16 = vector.load %i16[%round, %c2, %c0] : memref<16x4x32xi16>, vector<8xi16>
    %a_32xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<32xi8>
    %a_8xi8 = vector.load %i8[%round, %c0, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %b_8xi8 = vector.load %i8[%round, %c1, %c0] : memref<16x4x32xi8>, vector<8xi8>
    %a_2xi64 = vector.load %i64[%round, %c0, %c0] : memref<16x4x32xi64>, vector<2xi64>
    %a_4xf32 = vector.load %f32[%round, %c0, %c0] : memref<16x4x32xf32>, vector<4xf32>
    %b_4xf32 = vector.load %f32[%round, %c1, %c0] : memref<16x4x32xf32>, vector<4xf32>
    %a_8xf32 = vector.load %f32[%round, %c0, %c0] : memref<16x4x32xf32>, vector<8xf32>
    %b_2xi64 = vector.load %i64[%round, %c1, %c0] : memref<16x4x32xi64>, vector<2xi64>
    %a_16xi32 = vector.load %i32[%round, %c0, %c0] : memref<16x4x32xi32>, vector<16xi32>
    %choice_by_xor = func.call @choice_by_xor(%a_4xi32, %b_4xi32, %c_4xi32) : (vector<4xi32>, vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row0 = arith.constant 0 : index
    vector.store %choice_by_xor, %out_i32[%round, %row0, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %choice_by_masks = func.call @choice_by_masks(%a_16xi8, %b_16xi8, %c_16xi8) : (vector<16xi8>, vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row1 = arith.constant 1 : index
    vector.store %choice_by_masks, %out_i8[%round, %row1, %c0] : memref<16x41x32xi8>, vector<16xi8>
    %insert_left = func.call @insert_left(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> vector<16xi8>
    %row2 = arith.constant 2 : index
    vector.store %insert_left, %out_i8[%round, %row2, %c0] : memref<16x41x32xi8>, vector<16xi8>
    %insert_right = func.call @insert_right(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row3 = arith.constant 3 : index
    vector.store %insert_right, %out_i16[%round, %row3, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %rotate_by_half = func.call @rotate_by_half(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row4 = arith.constant 4 : index
    vector.store %rotate_by_half, %out_i32[%round, %row4, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %rotate_by_seven = func.call @rotate_by_seven(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row5 = arith.constant 5 : index
    vector.store %rotate_by_seven, %out_i32[%round, %row5, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %swap_bytes = func.call @swap_bytes(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row6 = arith.constant 6 : index
    vector.store %swap_bytes, %out_i32[%round, %row6, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %swap_bytes_of_halfwords = func.call @swap_bytes_of_halfwords(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row7 = arith.constant 7 : index
    vector.store %swap_bytes_of_halfwords, %out_i16[%round, %row7, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %test_bits = func.call @test_bits(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row8 = arith.constant 8 : index
    vector.store %test_bits, %out_i16[%round, %row8, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %nonzero = func.call @nonzero(%a_16xi8) : (vector<16xi8>) -> vector<16xi8>
    %row9 = arith.constant 9 : index
    vector.store %nonzero, %out_i8[%round, %row9, %c0] : memref<16x41x32xi8>, vector<16xi8>
    %shift_or_zero = func.call @shift_or_zero(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row10 = arith.constant 10 : index
    vector.store %shift_or_zero, %out_i16[%round, %row10, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %count_matches = func.call @count_matches(%a_4xi32, %b_4xi32, %c_4xi32) : (vector<4xi32>, vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row11 = arith.constant 11 : index
    vector.store %count_matches, %out_i32[%round, %row11, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %add_if = func.call @add_if(%a_8xi16, %b_8xi16, %c_8xi16) : (vector<8xi16>, vector<8xi16>, vector<8xi16>) -> vector<8xi16>
    %row12 = arith.constant 12 : index
    vector.store %add_if, %out_i16[%round, %row12, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %sign = func.call @sign(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row13 = arith.constant 13 : index
    vector.store %sign, %out_i16[%round, %row13, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %negate_if = func.call @negate_if(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
    %row14 = arith.constant 14 : index
    vector.store %negate_if, %out_i32[%round, %row14, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %any_match = func.call @any_match(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> i8
    %row15 = arith.constant 15 : index
    memref.store %any_match, %out_i8[%round, %row15, %c0] : memref<16x41x32xi8>
    %all_match = func.call @all_match(%a_4xi32, %b_4xi32) : (vector<4xi32>, vector<4xi32>) -> i8
    %row16 = arith.constant 16 : index
    memref.store %all_match, %out_i8[%round, %row16, %c0] : memref<16x41x32xi8>
    %all_zero = func.call @all_zero(%a_32xi8) : (vector<32xi8>) -> i8
    %row17 = arith.constant 17 : index
    memref.store %all_zero, %out_i8[%round, %row17, %c0] : memref<16x41x32xi8>
    %matches_counted = func.call @matches_counted(%a_16xi8, %b_16xi8) : (vector<16xi8>, vector<16xi8>) -> i32
    %row18 = arith.constant 18 : index
    memref.store %matches_counted, %out_i32[%round, %row18, %c0] : memref<16x41x32xi32>
    %first_match = func.call @first_match(%a_8xi16, %b_8xi16) : (vector<8xi16>, vector<8xi16>) -> i8
    %row19 = arith.constant 19 : index
    memref.store %first_match, %out_i8[%round, %row19, %c0] : memref<16x41x32xi8>
    %sign_bits = func.call @sign_bits(%a_16xi8) : (vector<16xi8>) -> i16
    %row20 = arith.constant 20 : index
    memref.store %sign_bits, %out_i16[%round, %row20, %c0] : memref<16x41x32xi16>
    %sign_bits_of_words = func.call @sign_bits_of_words(%a_4xi32) : (vector<4xi32>) -> i8
    %row21 = arith.constant 21 : index
    memref.store %sign_bits_of_words, %out_i8[%round, %row21, %c0] : memref<16x41x32xi8>
    %sign_bits_of_halfwords = func.call @sign_bits_of_halfwords(%a_8xi16) : (vector<8xi16>) -> i8
    %row22 = arith.constant 22 : index
    memref.store %sign_bits_of_halfwords, %out_i8[%round, %row22, %c0] : memref<16x41x32xi8>
    %parity_of_lanes = func.call @parity_of_lanes(%a_4xi32) : (vector<4xi32>) -> i32
    %row23 = arith.constant 23 : index
    memref.store %parity_of_lanes, %out_i32[%round, %row23, %c0] : memref<16x41x32xi32>
    %join_bytes = func.call @join_bytes(%a_8xi8, %b_8xi8) : (vector<8xi8>, vector<8xi8>) -> vector<8xi16>
    %row24 = arith.constant 24 : index
    vector.store %join_bytes, %out_i16[%round, %row24, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %widen_and_shift = func.call @widen_and_shift(%a_16xi8) : (vector<16xi8>) -> vector<16xi16>
    %row25 = arith.constant 25 : index
    vector.store %widen_and_shift, %out_i16[%round, %row25, %c0] : memref<16x41x32xi16>, vector<16xi16>
    %slide_up = func.call @slide_up(%a_16xi8) : (vector<16xi8>) -> vector<16xi8>
    %row26 = arith.constant 26 : index
    vector.store %slide_up, %out_i8[%round, %row26, %c0] : memref<16x41x32xi8>, vector<16xi8>
    %widen_by_zip = func.call @widen_by_zip(%a_8xi8) : (vector<8xi8>) -> vector<8xi16>
    %row27 = arith.constant 27 : index
    vector.store %widen_by_zip, %out_i16[%round, %row27, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %clear_odd_lanes = func.call @clear_odd_lanes(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row28 = arith.constant 28 : index
    vector.store %clear_odd_lanes, %out_i16[%round, %row28, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %times_nine = func.call @times_nine(%a_2xi64) : (vector<2xi64>) -> vector<2xi64>
    %row29 = arith.constant 29 : index
    vector.store %times_nine, %out_i64[%round, %row29, %c0] : memref<16x41x32xi64>, vector<2xi64>
    %times_constant = func.call @times_constant(%a_2xi64) : (vector<2xi64>) -> vector<2xi64>
    %row30 = arith.constant 30 : index
    vector.store %times_constant, %out_i64[%round, %row30, %c0] : memref<16x41x32xi64>, vector<2xi64>
    %divide_by_seven = func.call @divide_by_seven(%a_8xi16) : (vector<8xi16>) -> vector<8xi16>
    %row31 = arith.constant 31 : index
    vector.store %divide_by_seven, %out_i16[%round, %row31, %c0] : memref<16x41x32xi16>, vector<8xi16>
    %divide_by_ten = func.call @divide_by_ten(%a_4xi32) : (vector<4xi32>) -> vector<4xi32>
    %row32 = arith.constant 32 : index
    vector.store %divide_by_ten, %out_i32[%round, %row32, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %to_fixed = func.call @to_fixed(%a_4xf32) : (vector<4xf32>) -> vector<4xi32>
    %row33 = arith.constant 33 : index
    vector.store %to_fixed, %out_i32[%round, %row33, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %from_fixed = func.call @from_fixed(%a_4xi32) : (vector<4xi32>) -> vector<4xf32>
    %row34 = arith.constant 34 : index
    vector.store %from_fixed, %out_f32[%round, %row34, %c0] : memref<16x41x32xf32>, vector<4xf32>
    %round_down_to_int = func.call @round_down_to_int(%a_4xf32) : (vector<4xf32>) -> vector<4xi32>
    %row35 = arith.constant 35 : index
    vector.store %round_down_to_int, %out_i32[%round, %row35, %c0] : memref<16x41x32xi32>, vector<4xi32>
    %bytes_to_floats = func.call @bytes_to_floats(%a_16xi8) : (vector<16xi8>) -> vector<16xf32>
    %row36 = arith.constant 36 : index
    vector.store %bytes_to_floats, %out_f32[%round, %row36, %c0] : memref<16x41x32xf32>, vector<16xf32>
    %float_choice = func.call @float_choice(%a_4xf32, %b_4xf32) : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
    %row37 = arith.constant 37 : index
    vector.store %float_choice, %out_f32[%round, %row37, %c0] : memref<16x41x32xf32>, vector<4xf32>
    %float_greatest = func.call @float_greatest(%a_8xf32) : (vector<8xf32>) -> f32
    %row38 = arith.constant 38 : index
    memref.store %float_greatest, %out_f32[%round, %row38, %c0] : memref<16x41x32xf32>
    %least_of_longs = func.call @least_of_longs(%a_2xi64, %b_2xi64) : (vector<2xi64>, vector<2xi64>) -> vector<2xi64>
    %row39 = arith.constant 39 : index
    vector.store %least_of_longs, %out_i64[%round, %row39, %c0] : memref<16x41x32xi64>, vector<2xi64>
    %words_to_bytes = func.call @words_to_bytes(%a_16xi32) : (vector<16xi32>) -> vector<16xi8>
    %row40 = arith.constant 40 : index
    vector.store %words_to_bytes, %out_i8[%round, %row40, %c0] : memref<16x41x32xi8>, vector<16xi8>
  }
  return
}
