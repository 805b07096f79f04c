// Each atomic construct, from the 12 iterations that two teams share.
// RUN: %S/inputs/run_on.sh 'neon vulkan gfx942' %s --arg 0 --arg 0.5 --arg 1 --arg 0 --arg 0 --arg 0 --arg 100 --arg 0 --arg 9 | FileCheck %s
// CHECK:      arg0: i32 = 12
// CHECK-NEXT: arg1: f32 = 66.5
// CHECK-NEXT: arg2: i64 = 4096
// CHECK-NEXT: arg3: 12xi32 = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
// CHECK-NEXT: arg4: i32 = 86
// CHECK-NEXT: arg5: i32 = 7
// CHECK-NEXT: arg6: i32 = 88
// CHECK-NEXT: arg7: i32 = 1122
// CHECK-NEXT: arg8: i32 = 7
// RUN: rappel compile %s --target gfx942 | FileCheck %s --check-prefix CODE
// CODE: global_atomic_add
func.func @kernel(%next: memref<i32>, %sum: memref<f32>, %power: memref<i64>, %tickets: memref<12xi32>, %seen: memref<i32>,
                  %flag: memref<i32>, %left: memref<i32>, %all_left: memref<i32>, %swapped: memref<i32>)
    attributes {known_block_size = array<i32: 5, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %twelve = arith.constant 12 : i32
  omp.teams {
    omp.parallel {
      omp.distribute {
        omp.wsloop {
          omp.loop_nest (%i) : i32 = (%zero) to (%twelve) step (%one) {
            %found = memref.alloca() : memref<i32>
            omp.atomic.capture memory_order(seq_cst) {
              omp.atomic.read %found = %next : memref<i32>, memref<i32>, i32
              omp.atomic.update %next : memref<i32> {
              ^bb0(%old: i32):
                %new = arith.addi %one, %old : i32
                omp.yield(%new : i32)
              }
            }
            %ticket = memref.load %found[] : memref<i32>
            %place = arith.index_cast %ticket : i32 to index
            memref.store %one, %tickets[%place] : memref<12xi32>

            %real = arith.sitofp %i : i32 to f32
            omp.atomic.update %sum : memref<f32> {
            ^bb0(%old: f32):
              %new = arith.addf %old, %real : f32
              omp.yield(%new : f32)
            }
            omp.atomic.update %power : memref<i64> {
            ^bb0(%old: i64):
              %new = arith.addi %old, %old : i64
              omp.yield(%new : i64)
            }

            omp.atomic.capture {
              omp.atomic.update %left : memref<i32> {
              ^bb0(%old: i32):
                %new = arith.subi %old, %one : i32
                omp.yield(%new : i32)
              }
              omp.atomic.read %found = %left : memref<i32>, memref<i32>, i32
            }
            %after = memref.load %found[] : memref<i32>
            memref.atomic_rmw addi %after, %all_left[] : (i32, memref<i32>) -> i32

            omp.atomic.write %flag = %seven memory_order(release) : memref<i32>, i32
            omp.atomic.read %found = %flag memory_order(acquire) : memref<i32>, memref<i32>, i32
            %written = memref.load %found[] : memref<i32>
            omp.atomic.capture {
              omp.atomic.read %found = %swapped : memref<i32>, memref<i32>, i32
              omp.atomic.write %swapped = %written : memref<i32>, i32
            }
            %replaced = memref.load %found[] : memref<i32>
            memref.atomic_rmw addi %replaced, %seen[] : (i32, memref<i32>) -> i32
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
