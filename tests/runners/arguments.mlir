// Scalars of each width, a vector, and buffers with dynamic shapes and strides, on both drivers.
// RUN: for target in vulkan opencl; do \
// RUN:   rappel run %s --target $target --grid 2 --arg -3 --arg 1 --arg 0:2x8 --arg 5000000000 --arg 1.5 \
// RUN:     --arg '[7, 8, 9]' --arg '[[10, 20], [30, 40], [50, 60]]' --arg -300 --arg 0:0 | FileCheck %s; \
// RUN: done

// CHECK:      arg2: 2x8xi64 =
// CHECK-NEXT: [-3, 1, 5000000000, 6, 9, 50, -300, 3],
// CHECK-NEXT: [-3, 1, 5000000000, 6, 9, 60, -300, 3]]
// CHECK:      arg6: 3x2xi16 =
// CHECK:      arg8: 0xi8

!out = memref<?x8xi64>
!table = memref<?x2xi16, strided<[5, 2], offset: 3>>

gpu.module @kernels {
  gpu.func @kernel(%byte: i8, %flag: i1, %out: !out, %wide: i64, %real: f64, %lanes: vector<3xi32>, %table: !table,
                   %short: i16, %empty: memref<?xi8>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %row = gpu.block_id x
    %zero = arith.constant 0 : index
    %two = arith.constant 2 : index
    %four = arith.constant 4.0 : f64
    %a = arith.extsi %byte : i8 to i64
    %b = arith.extui %flag : i1 to i64
    %product = arith.mulf %real, %four : f64
    %d = arith.fptosi %product : f64 to i64
    %last = vector.extract %lanes[2] : i32 from vector<3xi32>
    %e = arith.extsi %last : i32 to i64
    %entry = memref.load %table[%two, %row] : !table
    %f = arith.extsi %entry : i16 to i64
    %g = arith.extsi %short : i16 to i64
    %rows = memref.dim %table, %zero : !table
    %none = memref.dim %empty, %zero : memref<?xi8>
    %sizes = arith.addi %rows, %none : index
    %h = arith.index_cast %sizes : index to i64
    %all = vector.from_elements %a, %b, %wide, %d, %e, %f, %g, %h : vector<8xi64>
    vector.store %all, %out[%row, %zero] : !out, vector<8xi64>
    gpu.return
  }
}
