// On a GPU each `omp.target` of a host function is a kernel. On `neon` it runs where it stands.
// RUN: %S/inputs/run_on.sh 'vulkan gfx942' %s --entry scale --grid 2 --arg '[1, 2, 3, 4, 5]' --arg 3 \
// RUN:   | FileCheck %s
// CHECK:      arg0: 5xi32 = [3, 6, 9, 12, 15]
// CHECK-NEXT: arg1: i32 = 3
// RUN: rappel run %s --target gfx1100 --entry scale_1 --arg 3 | FileCheck %s --check-prefix SECOND
// SECOND: arg0: i32 = 6
// RUN: rappel run %s --target neon --arg '[1, 2, 3, 4, 5]' --arg 3 | FileCheck %s --check-prefix HOST
// HOST:      arg0: 5xi32 = [3, 6, 9, 12, 15]
// HOST-NEXT: arg1: i32 = 6
// With sizes, the function is the kernel.
// RUN: sed '/^func.func/s/{$/attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 3, 1, 1>} {/' %s > %t.mlir
// RUN: %S/inputs/run_on.sh 'vulkan gfx900' %t.mlir --arg '[1, 2, 3, 4, 5]' --arg 3 | FileCheck %s --check-prefix HOST
func.func @scale(%data: memref<5xi32>, %factor: memref<i32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %five = arith.constant 5 : i32
  %all = omp.map.bounds lower_bound(%zero : i32) extent(%five : i32)
  %mapped = omp.map.info var_ptr(%data : memref<5xi32>, tensor<5xi32>) map_clauses(tofrom) capture(ByRef) bounds(%all)
    -> memref<5xi32>
  %copied = omp.map.info var_ptr(%factor : memref<i32>, i32) map_clauses(to) capture(ByCopy) -> memref<i32>
  omp.target thread_limit(%two : i32) host_eval(%zero -> %first, %five -> %end, %one -> %step : i32, i32, i32)
      map_entries(%mapped -> %there, %copied -> %by : memref<5xi32>, memref<i32>) {
    omp.teams {
      omp.parallel {
        omp.distribute {
          omp.wsloop {
            omp.loop_nest (%number) : i32 = (%first) to (%end) step (%step) {
              %i = arith.index_cast %number : i32 to index
              %x = memref.load %there[%i] : memref<5xi32>
              %y = memref.load %by[] : memref<i32>
              %product = arith.muli %x, %y : i32
              memref.store %product, %there[%i] : memref<5xi32>
              omp.yield
            }
          } {omp.composite}
        } {omp.composite}
        omp.terminator
      } {omp.composite}
      omp.terminator
    }
    omp.terminator
  }
  %again = omp.map.info var_ptr(%factor : memref<i32>, i32) map_clauses(tofrom) capture(ByRef) -> memref<i32>
  omp.target map_entries(%again -> %there : memref<i32>) {
    %x = memref.load %there[] : memref<i32>
    %twice = arith.addi %x, %x : i32
    memref.store %twice, %there[] : memref<i32>
    omp.terminator
  } {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 2, 1, 1>}
  return
}
