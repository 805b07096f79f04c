// OpenCL C's built-in functions, from `spir64` IR, on a driver and in the interpreter for another target.
// RUN: clang --target=spir64 -cl-std=CL2.0 -O1 -c -emit-llvm %s -o %t.bc
// RUN: rappel run %t.bc --target opencl --grid 2 --arg '[-7, 300, 5, 0, 64, -1, 2147483647, 9]' --arg 0 --arg 0 --arg 0 \
// RUN:   | FileCheck %s
// RUN: rappel run %t.bc --target gfx1100 --grid 2 --arg '[-7, 300, 5, 0, 64, -1, 2147483647, 9]' --arg 0 --arg 0 --arg 0 \
// RUN:   | FileCheck %s
// For a processor, clang spells the address spaces in a function's name in another way.
// RUN: clang --target=aarch64 -cl-std=CL2.0 -O1 -c -emit-llvm %s -o %t.bc
// RUN: rappel compile %t.bc --stop-after import | FileCheck %s --check-prefix UNSIGNED
// UNSIGNED: "core.atomic_umax"

// CHECK: arg1: 8xi32 = [83000, 123005, 123255, 100000, 23009, -6745, 23000, 23064]
// CHECK: arg2: 8xf32 = [32.0, 35.0, 35.0, 33.0, 120.0, 119.0, 123.0, 120.0]
// CHECK: arg3: 8xi8 = [102, 0, 0, 0, -1, -1, -1, -1]
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void mixture(global const int in[static 8], global int out[static 8], global float reals[static 8],
                    global int totals[static 2]) {
  local int shared[4];
  size_t i = get_global_id(0), lane = get_local_id(0);
  int x = in[i];
  shared[lane] = convert_uchar_sat(x);
  barrier(CLK_LOCAL_MEM_FENCE);
  int4 row = vload4(get_group_id(0), in);
  out[i] = shared[get_local_size(0) - 1 - lane] + 1000 * min((uint)x, 3u) + 10000 * clamp(x, -2, 2) + 100000 * any(row < -5);
  reals[i] = dot(convert_float4(min(row, 10)), (float4)(1, 2, 4, 8)) + fmax(floor(x % 8 / 2.0f), -1.0f);
  atomic_add(totals, popcount(x));
  atomic_max((volatile global uint *)totals + 1, (uint)x);
}
