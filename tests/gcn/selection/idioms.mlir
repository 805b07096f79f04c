// Instructions that stand for several ops, and branches that become choices.
// TARGET: gfx900, gfx942, gfx1100
// CALL: --seed 1
// RUN: rappel compile %s --target gfx900 | FileCheck %s --check-prefixes CHECK,GFX900 --implicit-check-not exec
// RUN: rappel compile %s --target gfx942 | FileCheck %s --check-prefixes CHECK,GFX942 --implicit-check-not exec
// RUN: rappel compile %s --target gfx1100 | FileCheck %s --check-prefixes CHECK,GFX1100 --implicit-check-not exec
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%bytes: memref<4x8xi8>, %words: memref<4x2xi32>, %floats: memref<4x2xf32>, %quotients: memref<4xi32>) kernel
        attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %id = gpu.thread_id x
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %low = arith.constant 4095 : i32
      %one = arith.constant 1 : i32

      // CHECK-DAG: global_load_{{dwordx2|b64}}
      %a = memref.load %words[%id, %c0] : memref<4x2xi32>
      %b = memref.load %words[%id, %c1] : memref<4x2xi32>

      // GFX900-DAG: v_mul_i32_i24_sdwa
      // GFX942-DAG: v_dot4_i32_i8
      // GFX1100-DAG: v_dot4_i32_iu8 {{.*}} neg_lo:[1,1,0]
      %p = vector.load %bytes[%id, %c0] : memref<4x8xi8>, vector<4xi8>
      %q = vector.load %bytes[%id, %c4] : memref<4x8xi8>, vector<4xi8>
      %wide_p = arith.extsi %p : vector<4xi8> to vector<4xi32>
      %wide_q = arith.extsi %q : vector<4xi8> to vector<4xi32>
      %terms = arith.muli %wide_p, %wide_q : vector<4xi32>
      %dot = vector.reduction <add>, %terms, %a : vector<4xi32> into i32

      // CHECK-DAG: v_mad_u32_u24
      %small_a = arith.andi %a, %low : i32
      %small_b = arith.andi %b, %low : i32
      %product = arith.muli %small_a, %small_b : i32
      %sum = arith.addi %product, %b : i32

      // CHECK-DAG: v_rcp_f32
      %divisor = arith.ori %small_b, %one : i32
      %quotient = arith.divui %small_a, %divisor : i32
      memref.store %quotient, %quotients[%id] : memref<4xi32>

      // CHECK-DAG: v_cndmask_b32
      %is_less = arith.cmpi slt, %a, %b : i32
      %chosen = scf.if %is_less -> i32 {
        %mixed = arith.xori %sum, %a : i32
        scf.yield %mixed : i32
      } else {
        scf.yield %sum : i32
      }

      // CHECK-DAG: v_fma_f32 v{{[0-9]+}}, {{.*}}neg(abs(v{{[0-9]+}})){{.*}}, 2.0
      %x = memref.load %floats[%id, %c0] : memref<4x2xf32>
      %y = memref.load %floats[%id, %c1] : memref<4x2xf32>
      %size = math.absf %x : f32
      %negated = arith.negf %size : f32
      %two = arith.constant 2.0 : f32
      %fused = math.fma %negated, %y, %two : f32
      memref.store %fused, %floats[%id, %c0] : memref<4x2xf32>

      // CHECK-DAG: global_store_{{dwordx2|b64}}
      memref.store %dot, %words[%id, %c0] : memref<4x2xi32>
      memref.store %chosen, %words[%id, %c1] : memref<4x2xi32>
      gpu.return
    }
  }
}
