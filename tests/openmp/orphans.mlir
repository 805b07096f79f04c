// Constructs in a called function share out their work among the teams and threads of the call.
// RUN: %S/inputs/run_on.sh 'neon gfx1100' %s --entry kernel --arg 1 | FileCheck %s
// CHECK: arg0: 2x5xi32 =
// CHECK-NEXT: [2, 2, 2, 2, 2]
// CHECK-NEXT: [2, 2, 2, 2, 2]
!grid = memref<2x5xi32>
func.func private @double_row(%grid: !grid, %row: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  cf.br ^loop
^loop:
  omp.wsloop {
    omp.loop_nest (%i) : index = (%c0) to (%c5) step (%c1) {
      %x = memref.load %grid[%row, %i] : !grid
      %twice = arith.addi %x, %x : i32
      memref.store %twice, %grid[%row, %i] : !grid
      omp.yield
    }
  }
  return %row : index
}

func.func private @double_all(%grid: !grid) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  omp.distribute {
    omp.loop_nest (%row) : index = (%c0) to (%c2) step (%c1) {
      omp.parallel {
        %same = func.call @double_row(%grid, %row) : (!grid, index) -> index
        omp.terminator
      }
      omp.yield
    }
  }
  return
}

func.func @kernel(%grid: !grid) attributes {known_block_size = array<i32: 3, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
  %three = arith.constant 3 : i32
  omp.teams num_teams(to %three : i32) {
    func.call @double_all(%grid) : (!grid) -> ()
    omp.terminator
  }
  return
}
