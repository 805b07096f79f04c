// Code that is structured already gains no flag, and a loop takes one branch in each round.
// RUN: rappel compile %s --target opencl --stop-after structure | FileCheck %s --implicit-check-not cf.cond_br \
// RUN:   --implicit-check-not core.xor --implicit-check-not 'value = true'

!buffer = memref<64xi32>

gpu.module @kernels {
  // CHECK-LABEL: @counted
  // CHECK: cf.cond_br %{{.*}}, ^bb1, ^[[END:bb[0-9]+]]
  // CHECK: ^[[HEADER:bb2]](
  // CHECK: cf.cond_br %{{.*}}, ^bb4, ^bb5
  // CHECK: cf.cond_br %{{.*}}, ^[[HEADER]]({{.*}}), ^bb7(
  // CHECK: ^[[END]](
  gpu.func @counted(%data: !buffer, %n: i32) kernel {
    %lane = gpu.thread_id x
    %one = arith.constant 1 : i32
    %total = scf.for %i = %one to %n step %one iter_args(%sum = %n) -> i32 : i32 {
      %old = memref.load %data[%lane] : !buffer
      %less = arith.cmpi slt, %old, %sum : i32
      scf.if %less {
        memref.store %i, %data[%lane] : !buffer
      }
      %next = arith.addi %sum, %old : i32
      scf.yield %next : i32
    }
    memref.store %total, %data[%lane] : !buffer
    gpu.return
  }

  // The test moves to the bottom, and a copy of it guards the loop.
  // CHECK-LABEL: @tested_at_top
  // CHECK: cf.cond_br %{{.*}}, ^bb1, ^bb4(
  // CHECK: cf.br ^bb2(
  // CHECK-NEXT: ^bb2(
  // CHECK-NOT: ^bb
  // CHECK: cf.cond_br %{{.*}}, ^bb2({{.*}}), ^bb3(
  gpu.func @tested_at_top(%data: !buffer, %start: i32, %n: i32) kernel {
    %last = scf.while (%i = %start) : (i32) -> i32 {
      %more = arith.cmpi ult, %i, %n : i32
      scf.condition(%more) %i : i32
    } do {
    ^body(%i: i32):
      %at = arith.index_cast %i : i32 to index
      %next = memref.load %data[%at] : !buffer
      scf.yield %next : i32
    }
    %lane = gpu.thread_id x
    memref.store %last, %data[%lane] : !buffer
    gpu.return
  }

  // The guard is known to pass.
  // CHECK-LABEL: @always_entered
  // CHECK: cf.cond_br %{{.*}}, ^bb1({{.*}}), ^bb2(
  gpu.func @always_entered(%data: !buffer) kernel {
    %zero = arith.constant 0 : i32
    %n = arith.constant 64 : i32
    %last = scf.while (%i = %zero) : (i32) -> i32 {
      %more = arith.cmpi ult, %i, %n : i32
      scf.condition(%more) %i : i32
    } do {
    ^body(%i: i32):
      %at = arith.index_cast %i : i32 to index
      %next = memref.load %data[%at] : !buffer
      scf.yield %next : i32
    }
    %lane = gpu.thread_id x
    memref.store %last, %data[%lane] : !buffer
    gpu.return
  }

  // A test that holds a barrier is not copied.
  // CHECK-LABEL: @barrier_at_top
  // CHECK: core.barrier
  // CHECK-NOT: core.barrier
  // CHECK: cf.cond_br
  // CHECK: core.store
  // CHECK: cf.cond_br
  // CHECK-NOT: core.barrier
  gpu.func @barrier_at_top(%data: !buffer, %start: i32, %n: i32) kernel {
    %lane = gpu.thread_id x
    %last = scf.while (%i = %start) : (i32) -> i32 {
      gpu.barrier
      %more = arith.cmpi ult, %i, %n : i32
      scf.condition(%more) %i : i32
    } do {
    ^body(%i: i32):
      memref.store %i, %data[%lane] : !buffer
      %next = arith.addi %i, %start : i32
      scf.yield %next : i32
    }
    gpu.return
  }

  // Short arms both run.
  // CHECK-LABEL: @short_arms
  // CHECK: core.select
  gpu.func @short_arms(%data: !buffer, %n: i32) kernel {
    %lane = gpu.thread_id x
    %old = memref.load %data[%lane] : !buffer
    %less = arith.cmpi slt, %old, %n : i32
    %new = scf.if %less -> i32 {
      %product = arith.muli %old, %n : i32
      scf.yield %product : i32
    } else {
      %sum = arith.addi %old, %n : i32
      scf.yield %sum : i32
    }
    memref.store %new, %data[%lane] : !buffer
    gpu.return
  }

  // A division may trap, so it keeps its branch.
  // CHECK-LABEL: @guarded_division
  // CHECK: cf.cond_br
  // CHECK: core.udiv
  gpu.func @guarded_division(%data: !buffer, %n: i32) kernel {
    %lane = gpu.thread_id x
    %old = memref.load %data[%lane] : !buffer
    %less = arith.cmpi ult, %n, %old : i32
    %new = scf.if %less -> i32 {
      %quotient = arith.divui %n, %old : i32
      scf.yield %quotient : i32
    } else {
      scf.yield %n : i32
    }
    memref.store %new, %data[%lane] : !buffer
    gpu.return
  }
}
