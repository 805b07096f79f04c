// Volatile accesses are not dropped, merged, paired or moved, whatever plain ones could be.
// TARGET: vulkan, gfx942
// CALL: --arg '[1, 2, 3, 4]' --arg '[5, 6, 7, 8]'
// RUN: for target in neon opencl; do \
// RUN:   rappel run %s --target $target --arg '[1, 2, 3, 4]' --arg '[5, 6, 7, 8]' | diff - <(tail -n +2 %S/volatile.expected) || exit; \
// RUN: done
// RUN: rappel compile %s --target neon | grep -E 'ld|st' | FileCheck %s --check-prefix NEON
// RUN: for target in vulkan opencl; do rappel compile %s --target $target | grep Volatile | FileCheck %s --check-prefix SPV || exit; done
// RUN: rappel compile %s --target gfx900 | grep -E 'global_[ls]' | FileCheck %s --check-prefix GCN
// RUN: fails 1 rappel compile %s --target examples/riscv/tutorial/3_branches.tdl | FileCheck %s --check-prefix REFUSED
// REFUSED: the target cannot compute `core.volatile_load`

// NEON:         ldr w{{.*}}, [x0, #4]
// NEON-NEXT:    ldr w{{.*}}, [x0, #4]
// NEON-NEXT:    ldr w{{.*}}, [x0, #0]
// NEON-NEXT:    str w{{.*}}, [x0, #0]
// NEON-NEXT:    str w{{.*}}, [x0, #0]
// NEON-NEXT:    str w{{.*}}, [x0, #4]
// NEON-NEXT:    ldr w{{.*}}, [x0, #4]
// NEON-NEXT:    ldrh w{{.*}}, [x1, #0]
// NEON-NEXT:    ldrb w{{.*}}, [x1, #2]
// SPV-COUNT-3:  OpLoad
// SPV-COUNT-3:  OpStore
// SPV-NEXT:     OpLoad
// GCN-COUNT-3:  global_load_dword v
// GCN-COUNT-3:  global_store_dword v
// GCN-NEXT:     global_load_dword v
func.func @kernel(%words: memref<4xi32>, %bytes: memref<4xi8>)
    attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %unused = memref.load %words[%c1] {rappel.volatile} : memref<4xi32>
  %second = memref.load %words[%c1] {rappel.volatile} : memref<4xi32>
  %first = memref.load %words[%c0] {rappel.volatile} : memref<4xi32>
  memref.store %first, %words[%c0] {rappel.volatile} : memref<4xi32>
  memref.store %second, %words[%c0] {rappel.volatile} : memref<4xi32>
  memref.store %first, %words[%c1] {rappel.volatile} : memref<4xi32>
  %again = memref.load %words[%c1] {rappel.volatile} : memref<4xi32>
  %three = vector.load %bytes[%c0] {rappel.volatile} : memref<4xi8>, vector<3xi8>
  vector.store %three, %bytes[%c1] {rappel.volatile} : memref<4xi8>, vector<3xi8>
  return
}
