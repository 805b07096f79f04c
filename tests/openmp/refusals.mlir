// What OpenMP has beyond docs/openmp.md is refused where it stands.
// RUN: split-file --leading-lines %s %t
// RUN: for case in critical task ordered nested attribute; do \
// RUN:   fails 1 rappel compile %t/$case.mlir --target vulkan | FileCheck %s --check-prefix ${case^^} || exit; \
// RUN: done
// RUN: fails 1 rappel compile %t/task.mlir --target neon | FileCheck %s --check-prefix TASK
// RUN: fails 1 rappel compile %t/kernel.mlir --target gfx900 | FileCheck %s --check-prefix KERNEL

//--- critical.mlir
func.func @kernel() attributes {known_block_size = array<i32: 4, 1, 1>} {
  omp.parallel {
    // CRITICAL: cannot lower `omp.critical`: this construct of OpenMP is not supported
    // CRITICAL-NEXT: critical.mlir:[[@LINE+1]]
    omp.critical {
      omp.terminator
    }
    omp.terminator
  }
  return
}

//--- task.mlir
func.func @kernel() attributes {known_block_size = array<i32: 4, 1, 1>} {
  // TASK: cannot lower `omp.task`: this construct of OpenMP is not supported
  // TASK-NEXT: task.mlir:[[@LINE+1]]
  omp.task {
    omp.terminator
  }
  return
}

//--- ordered.mlir
func.func @kernel(%n: i32) attributes {known_block_size = array<i32: 4, 1, 1>} {
  // ORDERED: cannot lower `omp.wsloop`: its `ordered` clause is not supported
  // ORDERED-NEXT: ordered.mlir:[[@LINE+1]]
  omp.wsloop ordered(0) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  return
}

//--- nested.mlir
func.func @kernel() attributes {known_block_size = array<i32: 4, 1, 1>} {
  omp.parallel {
    omp.single {
      // NESTED: it needs all threads of the region, and the construct around it parts them
      // NESTED-NEXT: nested.mlir:[[@LINE+1]]
      omp.barrier
      omp.terminator
    }
    omp.terminator
  }
  return
}

//--- attribute.mlir
// ATTRIBUTE: `rappel.team_slots` must be a number from 1 to
func.func @kernel() attributes {known_block_size = array<i32: 4, 1, 1>, rappel.team_slots = 0} {
  omp.barrier
  return
}

//--- kernel.mlir
gpu.module @kernels {
  gpu.func @kernel() kernel {
    // KERNEL: cannot lower `omp.barrier`: no team of threads is known here
    // KERNEL-NEXT: kernel.mlir:[[@LINE+1]]
    omp.barrier
    gpu.return
  }
}
