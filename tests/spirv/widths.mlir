// Scalars of each width, with the capabilities for them and without.
// TARGET: vulkan, opencl
// CALL:
// RUN: for off in -Int8 -Int16 -Int64 -Float16 -SignedZeroInfNanPreserve -Int8,-Int16,-Int64,-Float16; do \
// RUN:   rappel run %s --target vulkan --features=$off | diff - %S/widths.expected || exit 1; \
// RUN: done
// PoCL has no half precision, so the interpreter runs the instructions that were selected.
// RUN: rappel compile %s --target opencl --features +Float16 -o %t.spv
// RUN: rappel compile %s --target opencl --features +Float16 --stop-after select | tee %t.mlir | grep 'spv.fmul.*f16'
// RUN: rappel eval %t.mlir | diff - %S/widths.expected

gpu.module @kernels {
  gpu.func @kernel(%bits: memref<4xi1>, %bytes: memref<4xi8>, %shorts: memref<4xi16>, %odds: memref<4xi24>,
                   %longs: memref<4xi64>, %huge: memref<4xi128>, %halves: memref<4xf16>, %brains: memref<4xbf16>,
                   %doubles: memref<4xf64>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %i = gpu.thread_id x
    %bit = memref.load %bits[%i] : memref<4xi1>
    %byte = memref.load %bytes[%i] : memref<4xi8>
    %short = memref.load %shorts[%i] : memref<4xi16>
    %odd = memref.load %odds[%i] : memref<4xi24>
    %long = memref.load %longs[%i] : memref<4xi64>
    %large = memref.load %huge[%i] : memref<4xi128>
    %half = memref.load %halves[%i] : memref<4xf16>
    %brain = memref.load %brains[%i] : memref<4xbf16>
    %double = memref.load %doubles[%i] : memref<4xf64>

    %low_bit = arith.trunci %byte : i8 to i1
    %bit_sum = arith.addi %bit, %low_bit : i1
    memref.store %bit_sum, %bits[%i] : memref<4xi1>

    %seven = arith.constant -7 : i8
    %rest = arith.remsi %byte, %seven : i8
    memref.store %rest, %bytes[%i] : memref<4xi8>

    %zeros = math.ctlz %short : i16
    %low, %high = arith.mulsi_extended %short, %short : i16
    %short_sum = arith.addi %zeros, %high : i16
    memref.store %short_sum, %shorts[%i] : memref<4xi16>

    %from_short = arith.extsi %short : i16 to i24
    %greater = arith.maxsi %odd, %from_short : i24
    memref.store %greater, %odds[%i] : memref<4xi24>

    %prime = arith.constant -1000003 : i64
    %quotient = arith.divsi %long, %prime : i64
    %ones = math.ctpop %long : i64
    %scale = arith.constant 1.0e17 : f64
    %scaled = arith.mulf %double, %scale : f64
    %whole = arith.fptosi %scaled : f64 to i64
    %long_sum = arith.addi %quotient, %ones : i64
    %long_result = arith.xori %long_sum, %whole : i64
    memref.store %long_result, %longs[%i] : memref<4xi64>

    %from_long = arith.extsi %long : i64 to i128
    %product = arith.muli %large, %from_long : i128
    memref.store %product, %huge[%i] : memref<4xi128>

    %from_double = arith.truncf %double : f64 to f16
    %half_product = arith.mulf %half, %from_double : f16
    memref.store %half_product, %halves[%i] : memref<4xf16>

    %brain_square = arith.mulf %brain, %brain : bf16
    memref.store %brain_square, %brains[%i] : memref<4xbf16>

    %rounded = arith.sitofp %large : i128 to f64
    %signed = math.copysign %rounded, %double : f64
    memref.store %signed, %doubles[%i] : memref<4xf64>
    gpu.return
  }
}
