// On gfx11 the amount of `v_alignbit` cannot be a literal of a whole word, which the assembler would refuse.
// RUN: rappel compile %s --target gfx1100 -o %t.hsaco
gpu.module @kernels {
  gpu.func @funnel(%words: memref<64xi32>, %low: i32) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %id = gpu.thread_id x
    %high = memref.load %words[%id] : memref<64xi32>
    %amount = arith.constant 0x12345607 : i32
    %both = "gcn.v_alignbit"(%high, %low, %amount) : (i32, i32, i32) -> i32
    memref.store %both, %words[%id] : memref<64xi32>
    gpu.return
  }
}
