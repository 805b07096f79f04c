// A sequential loop around a region of 3 of the 70 work items. In it, a loop whose count only the threads know holds
// `omp.single`, `omp.barrier` and a reduction with a nested region. A last region is turned off by its `if`.
// RUN: %S/inputs/run_on.sh 'neon opencl gfx942' %s --arg 2 --arg 0 --arg 0 --arg '[1, 2, 3, 4, 5]' | FileCheck %s
// CHECK: arg0: i32 = 13
// CHECK: arg1: i32 = 5
// CHECK: arg2: i32 = 225
omp.declare_reduction @add : i32 init {
^bb0(%original: i32):
  %neutral = arith.constant 0 : i32
  omp.yield(%neutral : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %both = arith.addi %a, %b : i32
  omp.yield(%both : i32)
}

func.func @kernel(%rounds: memref<i32>, %singles: memref<i32>, %total: memref<i32>, %data: memref<5xi32>)
    attributes {known_block_size = array<i32: 70, 1, 1>, known_grid_size = array<i32: 3, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %nine = arith.constant 9 : i32
  %factor = memref.alloca() : memref<i32>
  memref.store %zero, %factor[] : memref<i32>
  scf.for %pass = %c0 to %c2 step %c1 {
    omp.parallel num_threads(%three : i32) {
      %count = memref.load %rounds[] : memref<i32>
      scf.for %round = %zero to %count step %one : i32 {
        omp.single nowait {
          %old = memref.load %singles[] : memref<i32>
          %new = arith.addi %old, %one : i32
          memref.store %new, %singles[] : memref<i32>
          %old_factor = memref.load %factor[] : memref<i32>
          %new_factor = arith.addi %old_factor, %one : i32
          memref.store %new_factor, %factor[] : memref<i32>
          omp.terminator
        }
        omp.barrier
        %by = memref.load %factor[] : memref<i32>
        omp.wsloop reduction(@add %total -> %mine : memref<i32>) {
          omp.loop_nest (%i) : index = (%c0) to (%c5) step (%c1) {
            omp.parallel reduction(@add %mine -> %inner : memref<i32>) {
              omp.single {
                %x = memref.load %data[%i] : memref<5xi32>
                %product = arith.muli %x, %by : i32
                %old = memref.load %inner[] : memref<i32>
                %new = arith.addi %old, %product : i32
                memref.store %new, %inner[] : memref<i32>
                omp.terminator
              }
              omp.terminator
            }
            omp.yield
          }
        }
      }
      omp.terminator
    }
    %old = memref.load %rounds[] : memref<i32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %rounds[] : memref<i32>
  }
  %passes = memref.load %rounds[] : memref<i32>
  %never = arith.cmpi eq, %passes, %zero : i32
  omp.parallel if(%never) reduction(@add %rounds -> %mine : memref<i32>) {
    %old = memref.load %mine[] : memref<i32>
    %new = arith.addi %old, %nine : i32
    memref.store %new, %mine[] : memref<i32>
    omp.terminator
  }
  return
}
