// One variable read and written as several types: wider than its elements, narrower, and by vectors.
// TARGET: vulkan, opencl
// CALL:
// RUN: for off in -StorageBuffer8BitAccess,-StorageBuffer16BitAccess -Int8 -Int8,-Int16,-Int64,-Float16; do \
// RUN:   rappel run %s --target vulkan --features=$off | diff - %S/views.expected || exit 1; \
// RUN: done

!shared = memref<32xi8, #gpu.address_space<workgroup>>
!shared_words = memref<8xi32, #gpu.address_space<workgroup>>
!own = memref<8xi8, #gpu.address_space<private>>
!own_shorts = memref<4xi16, #gpu.address_space<private>>

gpu.module @kernels {
  memref.global "private" constant @letters : memref<8xi8> = dense<[65, -66, 67, 68, 69, 70, -71, 72]>

  gpu.func @kernel(%bytes: memref<32xi8>, %counted: memref<8xi8>, %pairs: memref<4xvector<2xi16>>, %out: memref<4x5xi64>)
      workgroup(%shared: !shared) private(%own: !own) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %i = gpu.thread_id x
    %start = arith.muli %i, %c8 : index
    %mirror = arith.subi %c3, %i : index

    %longs = memref.view %bytes[%c0][] : memref<32xi8> to memref<4xi64>
    %long = memref.load %longs[%i] : memref<4xi64>
    %eight = vector.load %bytes[%start] : memref<32xi8>, vector<8xi8>
    %reals = memref.view %bytes[%start][] : memref<32xi8> to memref<1xf32>
    %real = arith.constant -1.5 : f32
    memref.store %real, %reals[%c0] : memref<1xf32>

    // An atomic word beside bytes that neighbours write.
    %byte = vector.extract %eight[7] : i8 from vector<8xi8>
    %counter = memref.view %counted[%c4][] : memref<8xi8> to memref<1xi32>
    %step = arith.constant 0x01020304 : i32
    %old = memref.atomic_rmw addi %step, %counter[%c0] : (i32, memref<1xi32>) -> i32
    memref.store %byte, %counted[%mirror] : memref<8xi8>

    %pair = memref.load %pairs[%i] : memref<4xvector<2xi16>>
    %swapped = vector.shuffle %pair, %pair [1, 0] : vector<2xi16>, vector<2xi16>
    memref.store %swapped, %pairs[%i] : memref<4xvector<2xi16>>

    vector.store %eight, %shared[%start] : !shared, vector<8xi8>
    gpu.barrier
    %words = memref.view %shared[%c0][] : !shared to !shared_words
    %word = memref.load %words[%mirror] : !shared_words

    vector.store %eight, %own[%c0] : !own, vector<8xi8>
    memref.store %byte, %own[%i] : !own
    %shorts = memref.view %own[%c0][] : !own to !own_shorts
    %short = memref.load %shorts[%mirror] : !own_shorts

    %letters = memref.get_global @letters : memref<8xi8>
    %letter = memref.load %letters[%i] : memref<8xi8>
    %digraphs = memref.view %letters[%c0][] : memref<8xi8> to memref<4xi16>
    %digraph = memref.load %digraphs[%i] : memref<4xi16>

    %r1 = arith.extsi %word : i32 to i64
    %r2 = arith.extsi %short : i16 to i64
    %r3 = arith.extsi %letter : i8 to i64
    %r4 = arith.extui %digraph : i16 to i64
    %all = vector.from_elements %long, %r1, %r2, %r3, %r4 : vector<5xi64>
    vector.store %all, %out[%i, %c0] : memref<4x5xi64>, vector<5xi64>
    gpu.return
  }
}
