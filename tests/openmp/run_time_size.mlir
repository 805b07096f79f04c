// A histogram whose length is an argument, beside a scalar in one list. Its copies lie in the workspace, under a cap.
// RUN: %S/inputs/run_on.sh 'neon vulkan gfx900' %s --arg 1:3 --arg 0 | FileCheck %s
// CHECK:      arg0: 3xi32 = [35, 34, 34]
// CHECK-NEXT: arg1: i32 = 4950
// RUN: for target in vulkan gfx942; do \
// RUN:   fails 1 rappel run %s --target $target --arg 1:5 --arg 0 | FileCheck %s --check-prefix CAP || exit; \
// RUN: done
// CAP: the kernel allocated 20 bytes in one piece, which `rappel.item_bytes` must allow
omp.declare_reduction @add : i32 init {
^bb0(%original: i32):
  %neutral = arith.constant 0 : i32
  omp.yield(%neutral : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %both = arith.addi %a, %b : i32
  omp.yield(%both : i32)
}

omp.declare_reduction @add_bins : memref<?xi32> init {
^bb0(%original: memref<?xi32>):
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %length = memref.dim %original, %c0 : memref<?xi32>
  %copy = memref.alloc(%length) : memref<?xi32>
  scf.for %i = %c0 to %length step %c1 {
    memref.store %zero, %copy[%i] : memref<?xi32>
  }
  omp.yield(%copy : memref<?xi32>)
} combiner {
^bb0(%into: memref<?xi32>, %from: memref<?xi32>):
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = memref.dim %into, %c0 : memref<?xi32>
  scf.for %i = %c0 to %length step %c1 {
    %a = memref.load %into[%i] : memref<?xi32>
    %b = memref.load %from[%i] : memref<?xi32>
    %both = arith.addi %a, %b : i32
    memref.store %both, %into[%i] : memref<?xi32>
  }
  omp.yield(%into : memref<?xi32>)
} cleanup {
^bb0(%copy: memref<?xi32>):
  memref.dealloc %copy : memref<?xi32>
  omp.yield
}

func.func @kernel(%bins: memref<?xi32>, %total: memref<i32>)
    attributes {known_block_size = array<i32: 6, 1, 1>, known_grid_size = array<i32: 3, 1, 1>, rappel.item_bytes = 16} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %one = arith.constant 1 : i32
  %length = memref.dim %bins, %c0 : memref<?xi32>
  omp.teams reduction(byref @add_bins %bins -> %our_bins, @add %total -> %ours : memref<?xi32>, memref<i32>) {
    omp.parallel {
      omp.distribute {
        omp.wsloop reduction(byref @add_bins %our_bins -> %my_bins, @add %ours -> %mine : memref<?xi32>, memref<i32>) {
          omp.loop_nest (%i) : index = (%c0) to (%c100) step (%c1) {
            %bin = arith.remui %i, %length : index
            %count = memref.load %my_bins[%bin] : memref<?xi32>
            %more = arith.addi %count, %one : i32
            memref.store %more, %my_bins[%bin] : memref<?xi32>
            %x = arith.index_cast %i : index to i32
            %old = memref.load %mine[] : memref<i32>
            %new = arith.addi %old, %x : i32
            memref.store %new, %mine[] : memref<i32>
            omp.yield
          }
        } {omp.composite}
      } {omp.composite}
      omp.terminator
    } {omp.composite}
    omp.terminator
  }
  return
}
