// RUN: rappel compile %s --target neon --stop-after simplify | FileCheck %s --implicit-check-not core.slot --implicit-check-not call
// CALL: --entry long --arg random --arg 3 --arg 5
// CALL: --entry short
// CALL: --entry chosen --arg 1 --arg 7
// CALL: --entry chosen --arg 0 --arg 7

func.func private @scaled(%a: i32, %by: i32) -> i32 {
  %product = arith.muli %a, %by : i32
  return %product : i32
}

// The call is inlined, the slot becomes a parameter, the sum of the scales leaves the loop, and a pointer advances.
// CHECK-LABEL: func.func @long
// CHECK:      "core.add"
// CHECK:      ^{{.*}}!core.ptr
// CHECK:      "core.load"
// CHECK-NOT:  "core.shl"
// CHECK:      "core.ptradd"
// CHECK:      cf.cond_br
func.func @long(%data: memref<100xi32>, %first: i32, %second: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %total = memref.alloca() : memref<i32>
  memref.store %zero, %total[] : memref<i32>
  affine.for %i = 0 to 100 {
    %scale = arith.addi %first, %second : i32
    %item = memref.load %data[%i] : memref<100xi32>
    %term = func.call @scaled(%item, %scale) : (i32, i32) -> i32
    %before = memref.load %total[] : memref<i32>
    %after = arith.addi %before, %term : i32
    memref.store %after, %total[] : memref<i32>
  }
  %result = memref.load %total[] : memref<i32>
  return %result : i32
}

// CHECK-LABEL:   func.func @short
// CHECK-COUNT-6: "core.store"
// CHECK-NOT:     cf.
// CHECK:         return
func.func @short(%data: memref<2x3xi32>) {
  affine.for %row = 0 to 2 {
    affine.for %column = 0 to 3 {
      %item = memref.load %data[%row, %column] : memref<2x3xi32>
      %twice = arith.addi %item, %item : i32
      memref.store %twice, %data[%row, %column] : memref<2x3xi32>
    }
  }
  return
}

// A division may trap, so it stays behind its test although the loop does not change it.
// CHECK-LABEL: func.func @chosen
// CHECK:       cf.cond_br
// CHECK:       "core.sdiv"
func.func @chosen(%divisor: i32, %dividend: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %result = affine.for %i = 0 to 500 iter_args(%total = %zero) -> i32 {
    %is_safe = arith.cmpi sgt, %divisor, %zero : i32
    %term = scf.if %is_safe -> i32 {
      %quotient = arith.divsi %dividend, %divisor : i32
      scf.yield %quotient : i32
    } else {
      scf.yield %zero : i32
    }
    %next = arith.addi %total, %term : i32
    affine.yield %next : i32
  }
  return %result : i32
}
