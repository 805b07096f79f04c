// What frames, moves and jumps cost, on programs that are already selected.
// RUN: rappel compile %s --target lowering/tests/backend/probe.tdl --start-after select | FileCheck %s

module attributes {rappel.stage = "select"} {
  func.func private @other(i64) -> i64

  // A leaf has no frame. The new counter is computed after the last use of the old, so the loop needs no move.
  // CHECK-LABEL: "leaf":
  // CHECK-NOT:   sp
  // CHECK:       [[LOOP:.L[0-9_]+]]:
  // CHECK-NEXT:  ldur
  // CHECK-NOT:   {{mov|sp|\sb\s}}
  // CHECK:       b.lt [[LOOP]]
  func.func @leaf(%start: i64, %from: i64, %to: i64) -> i64 {
    cf.br ^test(%from, %start : i64, i64)
  ^test(%at: i64, %sum: i64):
    %flags = "probe.compare"(%at, %to) : (i64, i64) -> i4
    %more = "probe.if_less"(%flags) {to = 0 : i64} : (i4) -> i1
    cf.cond_br %more, ^body, ^done
  ^body:
    %next = "probe.addi"(%at) {n = 8 : i64} : (i64) -> i64
    %word = "probe.load"(%at) {n = 0 : i64} : (i64) -> i64
    %mixed = "probe.tied"(%sum, %word) : (i64, i64) -> i64
    cf.br ^test(%next, %mixed : i64, i64)
  ^done:
    return %sum : i64
  }

  // The early return needs no frame, and the directives say so although it follows one.
  // CHECK-LABEL: "early":
  // CHECK-NEXT:  .cfi_startproc
  // CHECK-NEXT:  tbnz x0, #63, [[CALL:.L[0-9_]+]]
  // CHECK-NEXT:  b [[OUT:.L[0-9_]+]]
  // CHECK-NEXT:  [[CALL]]:
  // CHECK-NEXT:  stp x30, x19, [sp, #-16]!
  // CHECK-NEXT:  .cfi_def_cfa 31, 16
  // CHECK:       mov x19, x0
  // CHECK-NEXT:  bl "other"
  // CHECK-NEXT:  add x0, x0, x19
  // CHECK-NEXT:  ldp x30, x19, [sp], #16
  // CHECK:       [[OUT]]:
  // CHECK-NEXT:  ret
  func.func @early(%n: i64) -> i64 {
    %negative = "probe.if_negative"(%n) {to = 0 : i64} : (i64) -> i1
    cf.cond_br %negative, ^call, ^done(%n : i64)
  ^call:
    %given = func.call @other(%n) : (i64) -> i64
    %sum = "probe.add"(%given, %n) : (i64, i64) -> i64
    cf.br ^done(%sum : i64)
  ^done(%result: i64):
    return %result : i64
  }

  // No register keeps a whole vector across a call. It is reloaded before the loop, and the constant computed again.
  // CHECK-LABEL: "around":
  // CHECK:       str q0, [sp
  // CHECK-NOT:   str
  // CHECK:       bl "other"
  // CHECK-DAG:   ldr q{{[0-9]+}}, [sp
  // CHECK-DAG:   adrp
  // CHECK:       [[LOOP:.L[0-9_]+]]:
  // CHECK-NOT:   {{mov|sp|adrp}}
  // CHECK:       tbnz {{.*}}, [[LOOP]]
  func.func @around(%step: vector<2xi64>, %n: i64) -> vector<2xi64> {
    %bias = "probe.pooled"() {n = 77 : i64} : () -> vector<2xi64>
    %count = func.call @other(%n) : (i64) -> i64
    %start = "probe.splat"(%count) : (i64) -> vector<2xi64>
    cf.br ^loop(%count, %start : i64, vector<2xi64>)
  ^loop(%at: i64, %sum: vector<2xi64>):
    %next = "probe.addi"(%at) {n = 1 : i64} : (i64) -> i64
    %stepped = "probe.add_lanes"(%sum, %step) : (vector<2xi64>, vector<2xi64>) -> vector<2xi64>
    %biased = "probe.add_lanes"(%stepped, %bias) : (vector<2xi64>, vector<2xi64>) -> vector<2xi64>
    %more = "probe.if_negative"(%next) {to = 0 : i64} : (i64) -> i1
    cf.cond_br %more, ^loop(%next, %biased : i64, vector<2xi64>), ^done
  ^done:
    return %biased : vector<2xi64>
  }
}
