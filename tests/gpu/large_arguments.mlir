// Remainders are exact, and circular functions close to the C library's, however large the arguments are.
// 5.319372648326541e255 and 7.729179e28 are the `f64` and the `f32` that lie nearest to a multiple of pi / 2.
// RUN: for case in gfx942,f32,1.2e-7 gfx1100,f64,2e-15 vulkan,f64,2e-15; do \
// RUN:   IFS=, read target type tolerance <<< $case; \
// RUN:   sed "s/^!real = .*/!real = $type/" %s > %t.mlir; \
// RUN:   if [ $type = f64 ]; then \
// RUN:     x='[1e22, -1.7e308, 5.319372648326541e255, 1e300, 3e-308, -0.0, 0.79, -8e18, 3.141592653589793, 1e100, inf, 6]'; \
// RUN:     y='[3, 7e-323, 1e-200, -0.1, 5e-324, 1, inf, 1.1, 0, 9007199254740991, 1, -3]'; \
// RUN:   else \
// RUN:     x='[1e22, -3.4e38, 7.729179e28, 1e30, 3e-38, -0.0, 0.79, -8e18, 3.1415927, 1e10, inf, 6]'; \
// RUN:     y='[3, 7e-44, 1e-20, -0.1, 1e-45, 1, inf, 1.1, 0, 16777215, 1, -3]'; \
// RUN:   fi; \
// RUN:   data=(--target $target --arg "$x" --arg "$y" --arg 0); \
// RUN:   rappel eval %t.mlir "${data[@]}" --save %t.wanted && rappel run %t.mlir "${data[@]}" --save %t.found && \
// RUN:   rappel eval tests/spirv/inputs/far_apart.mlir --arg %t.wanted/arg2.npy --arg %t.found/arg2.npy \
// RUN:     --arg $tolerance --arg 0 | FileCheck %s || exit 1; \
// RUN: done
// CHECK: result0: i64 = -1

!real = f32

gpu.module @kernels {
  gpu.func @kernel(%xs: memref<12x!real>, %ys: memref<12x!real>, %out: memref<12x4x!real>) kernel
      attributes {known_block_size = array<i32: 12, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %xs[%i] : memref<12x!real>
    %y = memref.load %ys[%i] : memref<12x!real>
    %sin = math.sin %x : !real
    %cos = math.cos %x : !real
    %tan = math.tan %x : !real
    %rem = arith.remf %x, %y : !real
    %all = vector.from_elements %sin, %cos, %tan, %rem : vector<4x!real>
    %zero = arith.constant 0 : index
    vector.store %all, %out[%i, %zero] : memref<12x4x!real>, vector<4x!real>
    gpu.return
  }
}
