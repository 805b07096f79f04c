// The code before the teams changes memory, so one workgroup runs it for all. Seven teams run on three slots, and share a
// variable of that code. One workgroup then runs the rest, with a second `omp.teams`.
// RUN: %S/inputs/run_on.sh 'neon vulkan opencl gfx1100' %s --arg 10 --arg 0 --arg 0 | FileCheck %s
// CHECK:      arg0: i32 = 111
// CHECK-NEXT: arg1: i32 = 91
// CHECK-NEXT: arg2: 2x7xi32 =
// CHECK-NEXT:   [0, 0, 0, 0, 0, 0, 0]
// CHECK-NEXT:   [7, 7, 7, 7, 7, 7, 7]
// RUN: for target in vulkan gfx900; do \
// RUN:   rappel compile %s --target $target --reflect %t.json >/dev/null && FileCheck %s --check-prefix JSON < %t.json || exit; \
// RUN: done
// JSON:      "workspace": {
// JSON-NEXT:   "argument": 3,
// JSON-NEXT:   "bytes": 1{{[0-9][0-9]$}}
omp.declare_reduction @add : i32 init {
^bb0(%original: i32):
  %neutral = arith.constant 0 : i32
  omp.yield(%neutral : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %both = arith.addi %a, %b : i32
  omp.yield(%both : i32)
}
func.func private @omp_get_team_num() -> i32
func.func private @omp_get_num_teams() -> i32

func.func @kernel(%state: memref<i32>, %total: memref<i32>, %marks: memref<2x7xi32>)
    attributes {known_block_size = array<i32: 2, 2, 1>, known_grid_size = array<i32: 2, 2, 1>, rappel.team_slots = 3} {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %old = memref.load %state[] : memref<i32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %state[] : memref<i32>
  %counter = memref.alloca() : memref<i32>
  memref.store %new, %counter[] : memref<i32>
  %number = arith.subi %old, %nine : i32
  %row = arith.index_cast %number : i32 to index
  %chosen = memref.subview %marks[%row, 0] [1, 7] [1, 1] : memref<2x7xi32> to memref<7xi32, strided<[1], offset: ?>>
  omp.teams num_teams(to %seven : i32) reduction(@add %total -> %ours : memref<i32>) {
    %team = func.call @omp_get_team_num() : () -> i32
    %teams = func.call @omp_get_num_teams() : () -> i32
    %column = arith.index_cast %team : i32 to index
    memref.store %teams, %chosen[%column] : memref<7xi32, strided<[1], offset: ?>>
    %both = arith.addi %team, %old : i32
    %old_part = memref.load %ours[] : memref<i32>
    %new_part = arith.addi %old_part, %both : i32
    memref.store %new_part, %ours[] : memref<i32>
    omp.atomic.update %counter : memref<i32> {
    ^bb0(%before: i32):
      %after = arith.addi %before, %new : i32
      omp.yield(%after : i32)
    }
    omp.terminator
  }
  %counted = memref.load %counter[] : memref<i32>
  %old_state = memref.load %state[] : memref<i32>
  %new_state = arith.addi %old_state, %counted : i32
  memref.store %new_state, %state[] : memref<i32>
  omp.teams num_teams(to %two : i32) reduction(@add %state -> %ours : memref<i32>) {
    omp.distribute {
      omp.loop_nest (%i) : i32 = (%two) to (%seven) step (%two) {
        %old_part = memref.load %ours[] : memref<i32>
        %new_part = arith.addi %old_part, %i : i32
        memref.store %new_part, %ours[] : memref<i32>
        omp.yield
      }
    }
    omp.terminator
  }
  return
}
