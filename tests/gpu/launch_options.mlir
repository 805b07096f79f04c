// RUN: fails 2 rappel eval %s | FileCheck %s --check-prefix OPEN
// OPEN: `kernel` has no `known_grid_size`, so give `--grid`
// RUN: fails 2 rappel eval %s --grid 1 --block 3 | FileCheck %s --check-prefix STATED
// STATED: `--block` differs from the `known_block_size` of the kernel, 64,1,1
// RUN: fails 2 rappel eval %s --grid 1,0 | FileCheck %s --check-prefix SIZES
// SIZES: give one to three positive numbers
// RUN: rappel eval %s --grid 1 --wave-size 8 --arg 0 | FileCheck %s --check-prefix WAVES
// WAVES: arg0: i32 = 8
// RUN: rappel compile %s --target vulkan --stop-after import -o %t.mlir
// RUN: fails 1 rappel compile %t.mlir --target opencl | FileCheck %s --check-prefix BOUND
// BOUND: the input is for the target `vulkan`, not for `opencl`

// The first wave spins until the last has counted the subgroups, so waves must take turns.
func.func @kernel(%count: memref<i32>) attributes {known_block_size = array<i32: 64, 1, 1>} {
  %last = arith.constant 63 : index
  %zero = arith.constant 0 : i32
  %id = gpu.thread_id x
  %is_last = arith.cmpi eq, %id, %last : index
  scf.if %is_last {
    %subgroups = gpu.num_subgroups : index
    %word = arith.index_cast %subgroups : index to i32
    memref.store %word, %count[] {rappel.ordering = "release"} : memref<i32>
  }
  scf.while : () -> () {
    %seen = memref.load %count[] {rappel.ordering = "acquire"} : memref<i32>
    %waits = arith.cmpi eq, %seen, %zero : i32
    scf.condition(%waits)
  } do {
    scf.yield
  }
  return
}
