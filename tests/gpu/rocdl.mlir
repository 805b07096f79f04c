// Upstream's ops for AMD's GPUs. Each lane writes a row, with a column for each op.
// RUN: rappel eval %s --target gfx942 --stop-after finalize | FileCheck %s
// RUN: rappel eval %s --target gfx1100 --stop-after finalize | FileCheck %s
// CHECK:      [0, 33, 25, 5, 0, 49, 4, 4]
// CHECK-NEXT: [1, 33, 25, 5, 1, 36, 4, 4]
// CHECK-NEXT: [2, 33, 25, 5, 4, 25, 4, 4]
// CHECK-NEXT: [3, 33, 25, 5, 9, 16, 8, 4]
// CHECK-NEXT: [4, 33, 25, 5, 0, 9, 16, 4]
// CHECK-NEXT: [5, 33, 25, 5, 1, 4, 32, 4]
// CHECK-NEXT: [6, 33, 25, 5, 4, 1, 64, 4]
// CHECK-NEXT: [7, 33, 25, 5, 9, 0, 64, 4]
module attributes {gpu.container_module} {
  gpu.module @module {
    gpu.func @kernel(%out: memref<8xvector<8xi32>>) kernel
        attributes {known_block_size = array<i32: 4, 2, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %zero = arith.constant 0 : i32
      %ones = arith.constant -1 : i32
      %two = arith.constant 2 : i32
      %five = arith.constant 5 : i32
      %x = rocdl.workitem.id.x : i32
      %y = rocdl.workitem.id.y : i32
      %width = rocdl.workgroup.dim.x : i64
      %low = rocdl.mbcnt.lo %ones, %zero : (i32, i32) -> i32
      %lane = rocdl.mbcnt.hi %ones, %low : (i32, i32) -> i32
      %square = arith.muli %lane, %lane : i32
      %plus = arith.addi %square, %five : i32

      %on_diagonal = arith.cmpi eq, %x, %y : i32
      %votes = rocdl.ballot %on_diagonal : i32
      %fifth = rocdl.readlane %square, %five : (i32, i32) -> i32
      %first = rocdl.readfirstlane %plus : i32
      %byte = arith.shli %x, %two : i32
      %fetched = rocdl.ds_bpermute %byte, %square : (i32, i32) -> i32
      %mirrored = amdgpu.swizzle_bitmode %square 31 0 7 : i32
      amdgpu.lds_barrier

      %real = arith.sitofp %lane : i32 to f32
      %least = arith.constant 2.0 : f32
      %most = arith.constant 6.0 : f32
      %median = rocdl.fmed3 %most, %real, %least : f32
      %power = rocdl.exp2 %median f32 -> f32
      %whole = arith.fptosi %power : f32 to i32
      %narrow = arith.trunci %width : i64 to i32

      %all = vector.from_elements %lane, %votes, %fifth, %first, %fetched, %mirrored, %whole, %narrow : vector<8xi32>
      %at = arith.index_cast %lane : i32 to index
      memref.store %all, %out[%at] : memref<8xvector<8xi32>>
      gpu.return
    }
  }
}
