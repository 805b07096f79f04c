// The reduction that docs/openmp.md follows, through every stage.
// TARGET: gfx1100
// CALL: --arg 3 --arg 1000
omp.declare_reduction @add : i32 init {
^bb0(%original: i32):
  %neutral = arith.constant 0 : i32
  omp.yield(%neutral : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %both = arith.addi %a, %b : i32
  omp.yield(%both : i32)
}

func.func @sum(%data: memref<100xi32>, %total: memref<i32>)
    attributes {known_block_size = array<i32: 40, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  omp.teams reduction(@add %total -> %ours : memref<i32>) {
    omp.parallel {
      omp.distribute {
        omp.wsloop reduction(@add %ours -> %mine : memref<i32>) {
          omp.loop_nest (%i) : index = (%c0) to (%c100) step (%c1) {
            %x = memref.load %data[%i] : memref<100xi32>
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
