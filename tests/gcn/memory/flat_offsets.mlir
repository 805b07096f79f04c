// The offsets 4095, 4096 and -2 through a flat pointer, which is to workgroup memory for one lane and to private memory for the other.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: for chip in gfx900 gfx942 gfx1100; do rappel run %s --target $chip | diff - %t || exit; done
// RUN: rappel compile %s --target gfx900 | FileCheck %s --check-prefixes CHECK,GFX9
// RUN: rappel compile %s --target gfx942 | FileCheck %s --check-prefixes CHECK,GFX9
// RUN: rappel compile %s --target gfx1100 | FileCheck %s --check-prefixes CHECK,GFX11
// GFX9: flat_load_ubyte {{.*}} offset:4095
// GFX9-NOT: offset:4096
// GFX9-NOT: offset:-2
// GFX11: flat_load_u8 {{.*}} offset:4095
// GFX11-NOT: offset:4096
// GFX11-NOT: offset:-2
// CHECK: s_endpgm
module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global "private" @hidden : memref<3xi32> = dense<[4095, 4096, -2]>
    gpu.func @kernel(%data: memref<2x3xi8>, %copy: memref<2x3xi8>)
        workgroup(%shared: memref<4128xi8, #gpu.address_space<workgroup>>)
        private(%own: memref<4128xi8, #gpu.address_space<private>>)
        kernel attributes {known_block_size = array<i32: 2, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %id = gpu.thread_id x
      %is_odd = arith.index_cast %id : index to i1
      %first = memref.memory_space_cast %shared : memref<4128xi8, #gpu.address_space<workgroup>> to memref<4128xi8>
      %second = memref.memory_space_cast %own : memref<4128xi8, #gpu.address_space<private>> to memref<4128xi8>
      %memory = arith.select %is_odd, %first, %second : memref<4128xi8>
      %c2 = arith.constant 2 : index
      %c16 = arith.constant 16 : index
      %spread = arith.muli %id, %c16 : index
      %start = arith.ori %spread, %c2 : index
      // The stores go by an index that is known only when the kernel runs.
      %hidden = memref.get_global @hidden : memref<3xi32>
      %at_last = arith.constant 0 : index
      %word_last = memref.load %hidden[%at_last] : memref<3xi32>
      %step_last = arith.index_cast %word_last : i32 to index
      %to_last = arith.addi %start, %step_last : index
      %given_last = memref.load %data[%id, %at_last] : memref<2x3xi8>
      memref.store %given_last, %memory[%to_last] : memref<4128xi8>
      %at_past = arith.constant 1 : index
      %word_past = memref.load %hidden[%at_past] : memref<3xi32>
      %step_past = arith.index_cast %word_past : i32 to index
      %to_past = arith.addi %start, %step_past : index
      %given_past = memref.load %data[%id, %at_past] : memref<2x3xi8>
      memref.store %given_past, %memory[%to_past] : memref<4128xi8>
      %at_before = arith.constant 2 : index
      %word_before = memref.load %hidden[%at_before] : memref<3xi32>
      %step_before = arith.index_cast %word_before : i32 to index
      %to_before = arith.addi %start, %step_before : index
      %given_before = memref.load %data[%id, %at_before] : memref<2x3xi8>
      memref.store %given_before, %memory[%to_before] : memref<4128xi8>
      gpu.barrier
      %last = arith.constant 4095 : index
      %from_last = arith.addi %start, %last : index
      %found_last = memref.load %memory[%from_last] : memref<4128xi8>
      memref.store %found_last, %copy[%id, %at_last] : memref<2x3xi8>
      gpu.barrier
      %past = arith.constant 4096 : index
      %from_past = arith.addi %start, %past : index
      %found_past = memref.load %memory[%from_past] : memref<4128xi8>
      memref.store %found_past, %copy[%id, %at_past] : memref<2x3xi8>
      gpu.barrier
      %before = arith.constant -2 : index
      %from_before = arith.addi %start, %before : index
      %found_before = memref.load %memory[%from_before] : memref<4128xi8>
      memref.store %found_before, %copy[%id, %at_before] : memref<2x3xi8>
      gpu.return
    }
  }
}
