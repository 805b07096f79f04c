// Who runs each of 14 iterations, as 10 * team + thread, and how many each work item runs, under four schedules.
// RUN: %S/inputs/run_on.sh 'vulkan gfx900' %s --arg -1 --arg 0 | FileCheck %s
// CHECK:      [0, 1, 2, 10, 11, 12, 0, 1, 2, 10, 11, 12, 0, 1]
// CHECK-NEXT: [0, 0, 0, 1, 1, 1, 2, 10, 10, 10, 11, 11, 11, 12]
// CHECK-NEXT: [0, 0, 1, 1, 2, 10, 10, 11, 11, 12, 0, 0, 1, 1]
// CHECK-NEXT: [0, 1, 10, 11, 0, 1, 10, 11, 0, 1, 10, 11, 0, 1]
// CHECK:      [3, 3, 2, 2, 2, 2]
// CHECK-NEXT: [3, 3, 1, 3, 3, 1]
// CHECK-NEXT: [4, 4, 1, 2, 2, 1]
// CHECK-NEXT: [4, 4, 0, 3, 3, 0]
!owners = memref<4x14xi32>
!counts = memref<4x6xi32>
func.func private @omp_get_team_num() -> i32
func.func private @omp_get_thread_num() -> i32

func.func private @note(%owners: !owners, %counts: !counts, %row: index, %i: index, %team: i32, %thread: i32) {
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %tens = arith.muli %team, %ten : i32
  %owner = arith.addi %tens, %thread : i32
  memref.store %owner, %owners[%row, %i] : !owners
  %work_item = gpu.global_id x
  memref.atomic_rmw addi %one, %counts[%row, %work_item] : (i32, !counts) -> i32
  return
}

func.func @kernel(%owners: !owners, %counts: !counts)
    attributes {known_block_size = array<i32: 3, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c14 = arith.constant 14 : index
  %two = arith.constant 2 : i32
  %five = arith.constant 5 : i32
  omp.teams {
    omp.parallel {
      omp.distribute {
        omp.wsloop {
          omp.loop_nest (%i) : index = (%c0) to (%c14) step (%c1) {
            %team = func.call @omp_get_team_num() : () -> i32
            %thread = func.call @omp_get_thread_num() : () -> i32
            func.call @note(%owners, %counts, %c0, %i, %team, %thread) : (!owners, !counts, index, index, i32, i32) -> ()
            omp.yield
          }
        } {omp.composite}
      } {omp.composite}
      omp.terminator
    } {omp.composite}
    omp.parallel {
      omp.distribute dist_schedule_static {
        omp.wsloop schedule(static) {
          omp.loop_nest (%i) : index = (%c0) to (%c14) step (%c1) {
            %team = func.call @omp_get_team_num() : () -> i32
            %thread = func.call @omp_get_thread_num() : () -> i32
            func.call @note(%owners, %counts, %c1, %i, %team, %thread) : (!owners, !counts, index, index, i32, i32) -> ()
            omp.yield
          }
        } {omp.composite}
      } {omp.composite}
      omp.terminator
    } {omp.composite}
    omp.parallel {
      omp.distribute dist_schedule_static dist_schedule_chunk_size(%five : i32) {
        omp.wsloop schedule(dynamic = %two : i32) {
          omp.loop_nest (%i) : index = (%c0) to (%c14) step (%c1) {
            %team = func.call @omp_get_team_num() : () -> i32
            %thread = func.call @omp_get_thread_num() : () -> i32
            func.call @note(%owners, %counts, %c2, %i, %team, %thread) : (!owners, !counts, index, index, i32, i32) -> ()
            omp.yield
          }
        } {omp.composite}
      } {omp.composite}
      omp.terminator
    } {omp.composite}
    omp.parallel num_threads(%two : i32) {
      omp.distribute {
        omp.wsloop {
          omp.loop_nest (%i) : index = (%c0) to (%c14) step (%c1) {
            %team = func.call @omp_get_team_num() : () -> i32
            %thread = func.call @omp_get_thread_num() : () -> i32
            func.call @note(%owners, %counts, %c3, %i, %team, %thread) : (!owners, !counts, index, index, i32, i32) -> ()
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
