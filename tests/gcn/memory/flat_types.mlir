// Each type from `i8` to four words through a flat pointer, with extending loads and truncating stores. The pointer is to
// global, workgroup and private memory in the three lanes. Each access is plain, and then volatile.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: sed 's/ {rappel.volatile}//' %s > %t.mlir
// RUN: for chip in gfx900,GFX9 gfx942,GFX9 gfx1100,GFX11; do for case in %t.mlir,PLAIN %s,VOLATILE; do \
// RUN:   rappel run ${case%%,*} --target ${chip%%,*} | diff - %t && rappel compile ${case%%,*} --target ${chip%%,*} \
// RUN:     | FileCheck %s --check-prefixes ${chip#*,},${chip#*,}-${case#*,} || exit; \
// RUN: done; done
gpu.module @kernels {
  gpu.func @kernel(%data: memref<96xi8>, %in: memref<3x96xi8>, %out: memref<3x96xi8>)
      workgroup(%shared: memref<96xi8, 3>) private(%own: memref<96xi8, 5>)
      kernel attributes {known_block_size = array<i32: 3, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %id = gpu.thread_id x
    %memory = scf.index_switch %id -> memref<96xi8>
    case 0 { scf.yield %data : memref<96xi8> }
    case 1 {
      %flat = memref.memory_space_cast %shared : memref<96xi8, 3> to memref<96xi8>
      scf.yield %flat : memref<96xi8>
    }
    default {
      %flat = memref.memory_space_cast %own : memref<96xi8, 5> to memref<96xi8>
      scf.yield %flat : memref<96xi8>
    }
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %first = vector.load %in[%id, %c0] : memref<3x96xi8>, vector<96xi8>
    vector.store %first, %memory[%c0] : memref<96xi8>, vector<96xi8>
    // GFX9: ; barrier
    // GFX11: ; barrier
    gpu.barrier

    // GFX9: flat_load_ubyte v
    // GFX9: flat_store_byte v
    // GFX11: flat_load_u8 v
    // GFX11: flat_store_b8 v
    %byte_at = arith.constant 0 : index
    %bytes = memref.view %memory[%byte_at][] : memref<96xi8> to memref<2xi8>
    %byte = memref.load %bytes[%c0] {rappel.volatile} : memref<2xi8>
    memref.store %byte, %bytes[%c1] {rappel.volatile} : memref<2xi8>
    gpu.barrier

    // GFX9: flat_load_ushort v
    // GFX9: flat_store_short v
    // GFX11: flat_load_u16 v
    // GFX11: flat_store_b16 v
    %half_at = arith.constant 4 : index
    %halves = memref.view %memory[%half_at][] : memref<96xi8> to memref<2xi16>
    %half = memref.load %halves[%c0] {rappel.volatile} : memref<2xi16>
    memref.store %half, %halves[%c1] {rappel.volatile} : memref<2xi16>
    gpu.barrier

    // GFX9: flat_load_dword v
    // GFX9: flat_store_dword v
    // GFX11: flat_load_b32 v
    // GFX11: flat_store_b32 v
    %word_at = arith.constant 8 : index
    %words = memref.view %memory[%word_at][] : memref<96xi8> to memref<2xi32>
    %word = memref.load %words[%c0] {rappel.volatile} : memref<2xi32>
    memref.store %word, %words[%c1] {rappel.volatile} : memref<2xi32>
    gpu.barrier

    // GFX9: flat_load_dwordx2 v
    // GFX9: flat_store_dwordx2 v
    // GFX11: flat_load_b64 v
    // GFX11: flat_store_b64 v
    %long_at = arith.constant 16 : index
    %longs = memref.view %memory[%long_at][] : memref<96xi8> to memref<2xi64>
    %long = memref.load %longs[%c0] {rappel.volatile} : memref<2xi64>
    memref.store %long, %longs[%c1] {rappel.volatile} : memref<2xi64>
    gpu.barrier

    // GFX9: flat_load_dwordx2 v
    // GFX9: flat_store_dwordx2 v
    // GFX11: flat_load_b64 v
    // GFX11: flat_store_b64 v
    %pair_at = arith.constant 32 : index
    %pairs = memref.view %memory[%pair_at][] : memref<96xi8> to memref<2xvector<2xi32>>
    %pair = memref.load %pairs[%c0] {rappel.volatile} : memref<2xvector<2xi32>>
    memref.store %pair, %pairs[%c1] {rappel.volatile} : memref<2xvector<2xi32>>
    gpu.barrier

    // GFX9: flat_load_dwordx3 v
    // GFX9: flat_store_dwordx3 v
    // GFX11: flat_load_b96 v
    // GFX11: flat_store_b96 v
    %triple_at = arith.constant 48 : index
    %triples = memref.view %memory[%triple_at][] : memref<96xi8> to memref<2xvector<3xi32>>
    %triple = memref.load %triples[%c0] {rappel.volatile} : memref<2xvector<3xi32>>
    memref.store %triple, %triples[%c1] {rappel.volatile} : memref<2xvector<3xi32>>
    gpu.barrier

    // GFX9: flat_load_dwordx4 v
    // GFX9: flat_store_dwordx4 v
    // GFX11: flat_load_b128 v
    // GFX11: flat_store_b128 v
    %quad_at = arith.constant 64 : index
    %quads = memref.view %memory[%quad_at][] : memref<96xi8> to memref<2xvector<4xi32>>
    %quad = memref.load %quads[%c0] {rappel.volatile} : memref<2xvector<4xi32>>
    memref.store %quad, %quads[%c1] {rappel.volatile} : memref<2xvector<4xi32>>
    gpu.barrier

    // A volatile load is extended by an instruction of its own.
    // GFX9-PLAIN: flat_load_sbyte v
    // GFX9-PLAIN: flat_load_sshort v
    // GFX9-VOLATILE: flat_load_ubyte v
    // GFX9-VOLATILE: flat_load_ushort v
    // GFX11-PLAIN: flat_load_i8 v
    // GFX11-PLAIN: flat_load_i16 v
    // GFX11-VOLATILE: flat_load_u8 v
    // GFX11-VOLATILE: flat_load_u16 v
    %narrow_a = memref.load %bytes[%c0] {rappel.volatile} : memref<2xi8>
    %a = arith.extsi %narrow_a : i8 to i32
    gpu.barrier
    %narrow_b = memref.load %halves[%c0] {rappel.volatile} : memref<2xi16>
    %b = arith.extsi %narrow_b : i16 to i32
    gpu.barrier
    %narrow_c = memref.load %bytes[%c1] {rappel.volatile} : memref<2xi8>
    %c = arith.extui %narrow_c : i8 to i32
    gpu.barrier
    %narrow_d = memref.load %halves[%c1] {rappel.volatile} : memref<2xi16>
    %d = arith.extui %narrow_d : i16 to i32
    gpu.barrier
    %ab = arith.muli %a, %b : i32
    %cd = arith.addi %c, %d : i32
    %mixed = arith.xori %ab, %cd : i32
    memref.store %mixed, %words[%c0] {rappel.volatile} : memref<2xi32>
    gpu.barrier

    // GFX9: flat_store_byte v
    // GFX9: flat_store_short v
    // GFX11: flat_store_b8 v
    // GFX11: flat_store_b16 v
    %low_byte = arith.trunci %mixed : i32 to i8
    memref.store %low_byte, %bytes[%c0] {rappel.volatile} : memref<2xi8>
    gpu.barrier
    %low_half = arith.trunci %long : i64 to i16
    memref.store %low_half, %halves[%c0] {rappel.volatile} : memref<2xi16>
    gpu.barrier

    %last = vector.load %memory[%c0] : memref<96xi8>, vector<96xi8>
    vector.store %last, %out[%id, %c0] : memref<3x96xi8>, vector<96xi8>
    gpu.return
  }
}
