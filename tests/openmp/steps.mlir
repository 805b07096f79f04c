// The combiner gives the length of the longest chain of steps. It is the logarithm of the threads, and one more for the
// original variable.
// RUN: for case in 1,gfx900,1 37,gfx942,7 128,gfx1100,8 200,opencl,9 1024,vulkan,11 1024,gfx900,11; do \
// RUN:   IFS=, read threads target steps <<< $case; \
// RUN:   sed "s/i32: 4,/i32: $threads,/" %s | rappel run - --target $target --arg 0 | grep -x "arg0: i32 = $steps" || exit; \
// RUN: done
omp.declare_reduction @depth : i32 init {
^bb0(%original: i32):
  %none = arith.constant 0 : i32
  omp.yield(%none : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %one = arith.constant 1 : i32
  %longer = arith.maxsi %a, %b : i32
  %both = arith.addi %longer, %one : i32
  omp.yield(%both : i32)
}

func.func @kernel(%steps: memref<i32>)
    attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
  omp.parallel reduction(@depth %steps -> %mine : memref<i32>) {
    omp.terminator
  }
  return
}
