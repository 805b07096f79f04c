// Vectors of each length that a target has, and of some that none has: moved, masked, cast, and indexed at run time.
// TARGET: vulkan, opencl
// CALL:
// RUN: rappel run %s --target opencl --features=-Vector16 | diff - %S/lanes.expected
// RUN: rappel run %s --target vulkan --features=-Int8,-Int16,-Int64 | diff - %S/lanes.expected

!rows = memref<2x19xi32>

gpu.module @kernels {
  gpu.func @kernel(%in: !rows, %out: !rows, %bytes: memref<2x7xi8>) kernel
      attributes {known_block_size = array<i32: 2, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c5 = arith.constant 5 : index
    %i = gpu.thread_id x
    %odd = arith.index_cast %i : index to i1
    %lane = arith.muli %i, %c5 : index

    %v19 = vector.load %in[%i, %c0] : !rows, vector<19xi32>
    %v16 = vector.load %in[%i, %i] : !rows, vector<16xi32>
    %v8 = vector.load %in[%i, %lane] : !rows, vector<8xi32>
    %v3 = vector.load %in[%i, %c5] : !rows, vector<3xi32>

    %reversed = vector.shuffle %v8, %v8 [7, 6, 5, 4, 3, 2, 1, 0] : vector<8xi32>, vector<8xi32>
    %less = arith.cmpi slt, %v8, %reversed : vector<8xi32>
    %packed = vector.bitcast %less : vector<8xi1> to vector<1xi8>
    %least = arith.select %less, %v8, %reversed : vector<8xi1>, vector<8xi32>
    %whole = arith.select %odd, %least, %v8 : vector<8xi32>
    %longs = vector.bitcast %whole : vector<8xi32> to vector<4xi64>
    %doubled = arith.addi %longs, %longs : vector<4xi64>
    %shorts = vector.bitcast %doubled : vector<4xi64> to vector<16xi16>
    %wide = arith.extsi %shorts : vector<16xi16> to vector<16xi32>
    %products = arith.muli %wide, %v16 : vector<16xi32>

    %v2 = vector.shuffle %v3, %v3 [2, 0] : vector<3xi32>, vector<3xi32>
    %sum = vector.reduction <add>, %v2 : vector<2xi32> into i32
    %picked = vector.extract %v19[%lane] : i32 from vector<19xi32>
    %picks = vector.broadcast %picked : i32 to vector<3xi32>
    %above = arith.cmpi ugt, %v3, %picks : vector<3xi32>
    %any = vector.reduction <or>, %above : vector<3xi1> into i1
    %tail = arith.select %any, %v3, %picks : vector<3xi32>
    %joined = vector.shuffle %products, %tail [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 18, 17, 16]
        : vector<16xi32>, vector<3xi32>
    %result = vector.insert %sum, %joined[%lane] : i32 into vector<19xi32>
    vector.store %result, %out[%i, %c0] : !rows, vector<19xi32>

    %seven = vector.load %bytes[%i, %c0] : memref<2x7xi8>, vector<7xi8>
    %shifted = vector.shuffle %seven, %packed [1, 2, 3, 4, 5, 6, 7] : vector<7xi8>, vector<1xi8>
    vector.store %shifted, %bytes[%i, %c0] : memref<2x7xi8>, vector<7xi8>
    gpu.return
  }
}
