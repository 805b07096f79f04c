// Blocks that never return: an empty cycle stays a cycle, and a trap moves out of the loop's way.
// RUN: rappel compile %s --target lowering/tests/backend/probe.tdl --start-after select | FileCheck %s

module attributes {rappel.stage = "select"} {
  // CHECK-LABEL: "spin":
  // CHECK:       [[SELF:.L[0-9_]+]]:
  // CHECK-NEXT:  b [[SELF]]
  func.func @spin() {
    cf.br ^one
  ^one:
    cf.br ^two
  ^two:
    cf.br ^one
  }

  // CHECK-LABEL: "checked":
  // CHECK:       [[LOOP:.L[0-9_]+]]:
  // CHECK-NEXT:  tbnz x0, #63, [[FAIL:.L[0-9_]+]]
  // CHECK-NEXT:  add x0, x0, #1
  // CHECK-NEXT:  cmp x0, x1
  // CHECK-NEXT:  b.lt [[LOOP]]
  // CHECK-NEXT:  ret
  // CHECK-NEXT:  [[FAIL]]:
  // CHECK-NEXT:  brk
  // CHECK-NEXT:  .cfi_endproc
  func.func @checked(%from: i64, %to: i64) {
    cf.br ^loop(%from : i64)
  ^loop(%at: i64):
    %negative = "probe.if_negative"(%at) {to = 0 : i64} : (i64) -> i1
    cf.cond_br %negative, ^fail, ^step
  ^fail:
    "core.trap"() : () -> ()
    ub.unreachable
  ^step:
    %next = "probe.addi"(%at) {n = 1 : i64} : (i64) -> i64
    %flags = "probe.compare"(%next, %to) : (i64, i64) -> i4
    %more = "probe.if_less"(%flags) {to = 0 : i64} : (i4) -> i1
    cf.cond_br %more, ^loop(%next : i64), ^done
  ^done:
    return
  }
}
