// What is usually computed through `f64` or moved as `i16` gives the same bits without those.
// RUN: rappel eval %s > %t.expected
// RUN: rappel run %s --target opencl --features=-Float64,-Int16 | diff - %t.expected
// lavapipe does not fuse its own `fma` of `f16`.
// RUN: rappel run %s --target vulkan --features=-Float64,-Int16 | diff -I '^arg1' - %t.expected

gpu.module @kernels {
  gpu.func @kernel(%words: memref<8xi32>, %halves: memref<8xf16>, %brains: memref<8xbf16>,
                   %signs: memref<8xf16>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %i = gpu.thread_id x
    %word = memref.load %words[%i] : memref<8xi32>
    %half = memref.load %halves[%i] : memref<8xf16>
    %brain = memref.load %brains[%i] : memref<8xbf16>

    %fused = math.fma %half, %half, %half : f16
    memref.store %fused, %halves[%i] : memref<8xf16>
    %sign = memref.load %signs[%i] : memref<8xf16>
    %signed = math.copysign %half, %sign : f16
    memref.store %signed, %signs[%i] : memref<8xf16>

    // Just above a tie, which a rounding to `f32` would make a tie.
    %lane = arith.index_cast %i : index to i32
    %tie = arith.constant 0x40400000 : i32
    %above = arith.addi %tie, %lane : i32
    %rounded = arith.sitofp %above : i32 to bf16
    %drawn = arith.uitofp %word : i32 to bf16
    %sum = math.fma %brain, %drawn, %rounded : bf16
    memref.store %sum, %brains[%i] : memref<8xbf16>
    %wide = arith.extf %rounded : bf16 to f32
    %bits = arith.bitcast %wide : f32 to i32
    memref.store %bits, %words[%i] : memref<8xi32>
    gpu.return
  }
}
