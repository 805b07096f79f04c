// Loop nests that are collapsed, count down or include their end; `omp.simd`; and one that runs no iteration.
// RUN: %S/inputs/run_on.sh 'neon vulkan gfx900' %s --arg 0 --arg 1 --arg 5 --arg 3 | FileCheck %s
// CHECK:      arg0: 3x4xi32 =
// CHECK-NEXT:   [0, 5, 0, 7]
// CHECK-NEXT:   [0, 1, 0, 3]
// CHECK-NEXT:   [0, -3, 0, -1]
// CHECK-NEXT: arg1: 3x4xi32 =
// CHECK-NEXT:   [1, 2, 4, 8]
// CHECK-NEXT:   [1, 2, 4, 8]
// CHECK-NEXT:   [1, 2, 4, 8]
// CHECK-NEXT: arg2: i32 = 55
omp.declare_reduction @add : i32 init {
^bb0(%original: i32):
  %neutral = arith.constant 0 : i32
  omp.yield(%neutral : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %both = arith.addi %a, %b : i32
  omp.yield(%both : i32)
}

func.func @kernel(%grid: memref<3x4xi32>, %rows: memref<3x4xi32>, %total: memref<i32>, %three: i32)
    attributes {known_block_size = array<i32: 5, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %four = arith.constant 4 : i32
  %ten = arith.constant 10 : i32
  %down = arith.constant -1 : i32
  %back = arith.constant -4 : i32
  omp.parallel {
    omp.wsloop nowait {
      omp.loop_nest (%row, %column) : i32 = (%two, %one) to (%zero, %three) inclusive step (%down, %two) collapse(2) {
        %i = arith.index_cast %row : i32 to index
        %j = arith.index_cast %column : i32 to index
        %scaled = arith.muli %row, %back : i32
        %moved = arith.addi %scaled, %four : i32
        %x = arith.addi %moved, %column : i32
        %old = memref.load %grid[%i, %j] : memref<3x4xi32>
        %new = arith.addi %old, %x : i32
        memref.store %new, %grid[%i, %j] : memref<3x4xi32>
        omp.yield
      }
    }
    // The inner loop is not collapsed, so it may depend on its earlier iterations.
    omp.wsloop {
      omp.loop_nest (%i, %j) : index = (%c0, %c1) to (%c3, %c4) step (%c1, %c1) {
        %left = arith.subi %j, %c1 : index
        %x = memref.load %rows[%i, %left] : memref<3x4xi32>
        %twice = arith.addi %x, %x : i32
        memref.store %twice, %rows[%i, %j] : memref<3x4xi32>
        omp.yield
      }
    }
    omp.wsloop reduction(@add %total -> %ours : memref<i32>) {
      omp.simd reduction(@add %ours -> %mine : memref<i32>) {
        omp.loop_nest (%i) : i32 = (%zero) to (%ten) step (%one) {
          %old = memref.load %mine[] : memref<i32>
          %new = arith.addi %old, %i : i32
          memref.store %new, %mine[] : memref<i32>
          omp.yield
        }
      } {omp.composite}
    } {omp.composite}
    omp.wsloop reduction(@add %total -> %mine : memref<i32>) {
      omp.loop_nest (%i) : i32 = (%three) to (%three) step (%one) {
        %old = memref.load %mine[] : memref<i32>
        %new = arith.addi %old, %ten : i32
        memref.store %new, %mine[] : memref<i32>
        omp.yield
      }
    }
    omp.terminator
  }
  omp.simd reduction(@add %total -> %mine : memref<i32>) {
    omp.loop_nest (%i) : i32 = (%three) to (%one) step (%down) {
      %old = memref.load %mine[] : memref<i32>
      %new = arith.addi %old, %i : i32
      memref.store %new, %mine[] : memref<i32>
      omp.yield
    }
  }
  return
}
