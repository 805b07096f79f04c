// Unaligned, extending and truncating accesses through private memory.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: for chip in gfx900 gfx942 gfx1100; do rappel run %s --target $chip | diff - %t || exit; done
// RUN: rappel compile %s --target gfx900 | FileCheck %s --check-prefixes CHECK,GFX9
// RUN: rappel compile %s --target gfx942 | FileCheck %s --check-prefixes CHECK,GFX9
// RUN: rappel compile %s --target gfx1100 | FileCheck %s --check-prefixes CHECK,GFX11
// GFX9-DAG: scratch_store_dwordx4 v
// GFX9-DAG: scratch_load_dwordx4 v
// GFX9-DAG: scratch_load_dwordx2 v
// GFX9-DAG: scratch_load_dword v
// GFX9-DAG: scratch_load_sbyte v
// GFX9-DAG: scratch_load_ubyte v
// GFX9-DAG: scratch_store_byte v
// GFX9-DAG: scratch_store_dword v
// GFX9-DAG: scratch_store_dwordx2 v
// GFX11-DAG: scratch_store_b128 v
// GFX11-DAG: scratch_load_b128 v
// GFX11-DAG: scratch_load_b64 v
// GFX11-DAG: scratch_load_b32 v
// GFX11-DAG: scratch_load_i8 v
// GFX11-DAG: scratch_load_u8 v
// GFX11-DAG: scratch_store_b8 v
// GFX11-DAG: scratch_store_b32 v
// GFX11-DAG: scratch_store_b64 v
// CHECK: s_endpgm
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%data: memref<2x32xi8>, %copy: memref<2x28xi8>, %number: memref<2xi32>)
        private(%memory: memref<128xi8, #gpu.address_space<private>>)
        kernel attributes {known_block_size = array<i32: 2, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %id = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %c64 = arith.constant 64 : index
      %start = arith.muli %id, %c64 : index
      %c9 = arith.constant 9 : index
      %later = arith.addi %start, %c9 : index
      %all = vector.load %data[%id, %c0] : memref<2x32xi8>, vector<32xi8>
      vector.store %all, %memory[%start] : memref<128xi8, #gpu.address_space<private>>, vector<32xi8>
      gpu.barrier
      // Each access is at an odd address, and none can be joined with another.
      %step16 = arith.constant 1 : index
      %from16 = arith.addi %start, %step16 : index
      %bytes16 = vector.load %memory[%from16] : memref<128xi8, #gpu.address_space<private>>, vector<16xi8>
      %place16 = arith.constant 0 : index
      vector.store %bytes16, %copy[%id, %place16] : memref<2x28xi8>, vector<16xi8>
      %step12 = arith.constant 3 : index
      %from12 = arith.addi %start, %step12 : index
      %step8 = arith.constant 5 : index
      %from8 = arith.addi %start, %step8 : index
      %bytes8 = vector.load %memory[%from8] : memref<128xi8, #gpu.address_space<private>>, vector<8xi8>
      %place8 = arith.constant 16 : index
      vector.store %bytes8, %copy[%id, %place8] : memref<2x28xi8>, vector<8xi8>
      %step4 = arith.constant 7 : index
      %from4 = arith.addi %start, %step4 : index
      %bytes4 = vector.load %memory[%from4] : memref<128xi8, #gpu.address_space<private>>, vector<4xi8>
      %place4 = arith.constant 24 : index
      vector.store %bytes4, %copy[%id, %place4] : memref<2x28xi8>, vector<4xi8>
      %byte = memref.load %memory[%from16] : memref<128xi8, #gpu.address_space<private>>
      %other = memref.load %memory[%from12] : memref<128xi8, #gpu.address_space<private>>
      %signed = arith.extsi %byte : i8 to i32
      %unsigned = arith.extui %other : i8 to i32
      %product = arith.muli %signed, %unsigned : i32
      %low = arith.trunci %product : i32 to i8
      gpu.barrier
      memref.store %low, %memory[%from4] : memref<128xi8, #gpu.address_space<private>>
      gpu.barrier
      vector.store %bytes4, %memory[%from16] : memref<128xi8, #gpu.address_space<private>>, vector<4xi8>
      gpu.barrier
      vector.store %bytes8, %memory[%later] : memref<128xi8, #gpu.address_space<private>>, vector<8xi8>
      gpu.barrier
      %end = vector.load %memory[%start] : memref<128xi8, #gpu.address_space<private>>, vector<32xi8>
      vector.store %end, %data[%id, %c0] : memref<2x32xi8>, vector<32xi8>
      memref.store %product, %number[%id] : memref<2xi32>
      gpu.return
    }
  }
}
