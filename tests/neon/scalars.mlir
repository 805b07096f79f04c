// Conditions, bit fields, switches and masks in the general registers.
// RUN: rappel compile %s --target neon | FileCheck %s
// RUN: rappel compile %s --target neon --cpu cortex-a55 --stop-after select | FileCheck %s --check-prefix CPU
// RUN: fails 2 rappel compile %s --target neon --cpu z80 | FileCheck %s --check-prefix UNKNOWN
// CALL: --entry all
// CPU: rappel.features = {{.*}}"cortex_a55"
// UNKNOWN: there is no processor `z80`; the target has: neoverse-n1, cortex-a55

// CHECK-LABEL: "conditions":
// CHECK-DAG:   ccmp
// CHECK-DAG:   ccmn
// CHECK-DAG:   tst
// CHECK-DAG:   bic
// CHECK-NOT:   {{b\.|cbn?z|tbn?z}}
// CHECK:       ret
func.func private @conditions(%a: i32, %b: i32) -> i32 attributes {no_inline} {
  %zero = arith.constant 0 : i32
  %nine = arith.constant 9 : i32
  %minus_five = arith.constant -5 : i32
  %twelve = arith.constant 12 : i32
  %is_less = arith.cmpi slt, %a, %b : i32
  %is_above = arith.cmpi ugt, %a, %nine : i32
  %both = arith.andi %is_less, %is_above : i1
  %first = scf.if %both -> i32 {
    %product = arith.muli %a, %nine : i32
    scf.yield %product : i32
  } else {
    scf.yield %b : i32
  }
  %is_negative = arith.cmpi sle, %first, %minus_five : i32
  %is_low = arith.cmpi slt, %b, %minus_five : i32
  %either = arith.ori %is_negative, %is_low : i1
  %step = arith.extui %either : i1 to i32
  %second = arith.addi %first, %step : i32
  %bits = arith.andi %a, %twelve : i32
  %is_clear = arith.cmpi eq, %bits, %zero : i32
  %positive = arith.maxsi %b, %zero : i32
  %third = arith.select %is_clear, %positive, %zero : i32
  %result = arith.xori %second, %third : i32
  return %result : i32
}

// CHECK-LABEL: "fields":
// CHECK-DAG:   bfi
// CHECK-DAG:   sbfx
// CHECK-DAG:   sxtw
func.func private @fields(%a: i32, %b: i32, %base: i64) -> i64 attributes {no_inline} {
  %keep = arith.constant 0xfffff00f : i32
  %byte = arith.constant 0xff : i32
  %four = arith.constant 4 : i32
  %twenty = arith.constant 20 : i32
  %two = arith.constant 2 : i64
  %kept = arith.andi %a, %keep : i32
  %low = arith.andi %b, %byte : i32
  %moved = arith.shli %low, %four : i32
  %merged = arith.ori %kept, %moved : i32
  %up = arith.shli %b, %four : i32
  %field = arith.shrsi %up, %twenty : i32
  %sum = arith.addi %merged, %field : i32
  %signed = arith.extsi %b : i32 to i64
  %scaled = arith.shli %signed, %two : i64
  %address = arith.addi %base, %scaled : i64
  %unsigned = arith.extui %sum : i32 to i64
  %result = arith.xori %address, %unsigned : i64
  return %result : i64
}

// CHECK-LABEL: "sparse":
// CHECK:       lsr
// CHECK:       tb{{n?}}z
func.func private @sparse(%key: i32) -> i32 attributes {no_inline} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  cf.switch %key : i32, [
    default: ^done(%c0 : i32),
    -5: ^done(%c1 : i32), 9: ^done(%c2 : i32), 12: ^done(%c0 : i32), 13: ^done(%key : i32), 10: ^done(%c2 : i32), 58: ^done(%c1 : i32)
  ]
^done(%result: i32):
  return %result : i32
}

func.func @all(%random: memref<8xi32>, %packed: memref<8xi32>, %results: memref<12xi64>) {
  %c0 = arith.constant 0 : index
  %firsts = arith.constant dense<[-5, 9, 12, 13, 58, 59, -6, 0, 10, -2147483648, 2147483647, 77]> : vector<12xi32>
  %seconds = arith.constant dense<[-6, 10, 13, -5, 0, 60, -4, 1, 9, 2147483647, -2147483648, 0x12345678]> : vector<12xi32>
  affine.for %i = 0 to 12 {
    %a = vector.extract %firsts[%i] : i32 from vector<12xi32>
    %b = vector.extract %seconds[%i] : i32 from vector<12xi32>
    %chosen = func.call @conditions(%a, %b) : (i32, i32) -> i32
    %case = func.call @sparse(%a) : (i32) -> i32
    %sum = arith.addi %chosen, %case : i32
    %wide = arith.extsi %sum : i32 to i64
    %result = func.call @fields(%a, %b, %wide) : (i32, i32, i64) -> i64
    affine.store %result, %results[%i] : memref<12xi64>
  }
  %lanes = vector.load %random[%c0] : memref<8xi32>, vector<8xi32>
  %zeros = arith.constant dense<0> : vector<8xi32>
  %is_positive = arith.cmpi sgt, %lanes, %zeros : vector<8xi32>
  vector.compressstore %packed[%c0], %is_positive, %lanes : memref<8xi32>, vector<8xi1>, vector<8xi32>
  return
}
