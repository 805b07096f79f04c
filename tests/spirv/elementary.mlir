// Each elementary function against the C library's, at ordinary and special arguments.
// RUN: for case in vulkan,f32,4e-6 vulkan,f64,1e-13 opencl,f32,1e-6 opencl,f64,1e-14; do \
// RUN:   IFS=, read target type tolerance <<< $case; \
// RUN:   sed "s/^!real = .*/!real = $type/" %s > %t.mlir; \
// RUN:   x='[0, -0.0, 1, -1, 1e-12, -0.01, 0.29, 0.36, -0.7, 0.99, 1.5, -2, 2.1, -3.5, 9, 30, inf, -inf, nan, -3]'; \
// RUN:   y='[0, -1, nan, inf, 0.5, 3, -2, 0.05, 0.5, 7, -0.4, 5, 0, -3, 2.5, 7, -1, 3, 1, -inf]'; \
// RUN:   data=(--target $target --arg "$x" --arg "$y"); \
// RUN:   rappel eval %t.mlir "${data[@]}" --save %t.wanted && rappel run %t.mlir "${data[@]}" --save %t.found && \
// RUN:   rappel eval %S/inputs/far_apart.mlir --arg %t.wanted/arg2.npy --arg %t.found/arg2.npy --arg $tolerance --arg 1 \
// RUN:     | FileCheck %s || exit 1; \
// RUN: done
// CHECK: result0: i64 = -1

!real = f32

gpu.module @kernels {
  gpu.func @kernel(%xs: memref<20x!real>, %ys: memref<20x!real>, %out: memref<20x25x!real>) kernel
      attributes {known_block_size = array<i32: 20, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %xs[%i] : memref<20x!real>
    %y = memref.load %ys[%i] : memref<20x!real>
    %exp = math.exp %x : !real
    %exp2 = math.exp2 %x : !real
    %expm1 = math.expm1 %x : !real
    %log = math.log %x : !real
    %log2 = math.log2 %x : !real
    %log10 = math.log10 %x : !real
    %log1p = math.log1p %x : !real
    %cbrt = math.cbrt %x : !real
    %erf = math.erf %x : !real
    %erfc = math.erfc %x : !real
    %sin = math.sin %x : !real
    %cos = math.cos %x : !real
    %tan = math.tan %x : !real
    %asin = math.asin %x : !real
    %acos = math.acos %x : !real
    %atan = math.atan %x : !real
    %sinh = math.sinh %x : !real
    %cosh = math.cosh %x : !real
    %tanh = math.tanh %x : !real
    %asinh = math.asinh %x : !real
    %acosh = math.acosh %x : !real
    %atanh = math.atanh %x : !real
    %pow = math.powf %x, %y : !real
    %atan2 = math.atan2 %x, %y : !real
    %rem = arith.remf %x, %y : !real
    %all = vector.from_elements %exp, %exp2, %expm1, %log, %log2, %log10, %log1p, %cbrt, %erf, %erfc, %sin, %cos, %tan,
        %asin, %acos, %atan, %sinh, %cosh, %tanh, %asinh, %acosh, %atanh, %pow, %atan2, %rem : vector<25x!real>
    %zero = arith.constant 0 : index
    vector.store %all, %out[%i, %zero] : memref<20x25x!real>, vector<25x!real>
    gpu.return
  }
}
