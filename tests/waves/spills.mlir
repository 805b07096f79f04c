// A loop that lanes leave at different times carries more values than there are registers: some that differ by lane,
// which go to scratch memory, and some that are uniform, which go to the lanes of a vector register.
// RUN: rappel eval %s --target gfx900 --block 3 --grid 1 > %t.expected
// RUN: rappel run %s --target gfx900 --block 3 --grid 1 | diff - %t.expected
// RUN: rappel compile %s --target gfx942 | FileCheck %s
// CHECK-DAG: v_writelane_b32
// CHECK-DAG: v_readlane_b32
// CHECK-DAG: scratch_store_dword
// CHECK-DAG: scratch_load_dword
// Sixteen waves must fit in one compute unit.
// CHECK: .amdhsa_next_free_vgpr 128
gpu.module @kernels {
  gpu.func @kernel(%own: memref<3x200xi32>, %shared: memref<104xi32>, %sums: memref<3xi32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %at = gpu.thread_id x
    %first = vector.load %own[%at, %c0] : memref<3x200xi32>, vector<200xi32>
    %same = vector.load %shared[%c0] : memref<104xi32>, vector<104xi32>
    %rounds = arith.addi %at, %c2 : index
    %last, %other = scf.for %i = %c0 to %rounds step %c1 iter_args(%a = %first, %b = %same) -> (vector<200xi32>, vector<104xi32>) {
      %next_a = arith.muli %a, %a : vector<200xi32>
      %next_b = arith.addi %b, %b : vector<104xi32>
      scf.yield %next_a, %next_b : vector<200xi32>, vector<104xi32>
    }
    %x = vector.reduction <xor>, %last : vector<200xi32> into i32
    %y = vector.reduction <add>, %other : vector<104xi32> into i32
    %sum = arith.addi %x, %y : i32
    memref.store %sum, %sums[%at] : memref<3xi32>
    gpu.return
  }
}
