// Pointers that a select, a branch and a loop choose, between buffers and between address spaces.
// TARGET: vulkan, opencl
// CALL: --arg '[1, 2, 3, 4]' --arg '[10, 20, 30, 40]' --arg 0 --arg 3
// CALL: --arg '[1, 2, 3, 4]' --arg '[10, 20, 30, 40]' --arg 0 --arg 0
// RUN: rappel compile %s --target vulkan | FileCheck %s --implicit-check-not VariablePointers
// CHECK: OpAccessChain

!four = memref<4xi32>
!shared = memref<4xi32, #gpu.address_space<workgroup>>
!own = memref<4xi32, #gpu.address_space<private>>

gpu.module @kernels {
  memref.global "private" constant @primes : !four = dense<[2, 3, 5, 7]>
  memref.global "private" constant @squares : !four = dense<[1, 4, 9, 0]>

  gpu.func @kernel(%a: !four, %b: !four, %out: memref<4x4xi32>, %rounds: index)
      workgroup(%shared: !shared) private(%own: !own) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %hundred = arith.constant 100 : i32
    %i = gpu.thread_id x
    %mirror = arith.subi %c3, %i : index
    %odd = arith.index_cast %i : index to i1
    %low = arith.cmpi ult, %i, %c2 : index

    %either = arith.select %odd, %a, %b : !four
    %selected = memref.atomic_rmw addi %hundred, %either[%i] : (i32, !four) -> i32
    memref.store %selected, %out[%c0, %i] : memref<4x4xi32>

    %primes = memref.get_global @primes : !four
    %squares = memref.get_global @squares : !four
    %table = arith.select %low, %primes, %squares : !four
    %entry = memref.load %table[%i] : !four
    memref.store %entry, %out[%c1, %i] : memref<4x4xi32>

    // Two buffers that swap roles in each round.
    %last:2 = scf.for %round = %c0 to %rounds step %c1 iter_args(%from = %a, %to = %b) -> (!four, !four) {
      gpu.barrier
      %x = memref.load %from[%mirror] : !four
      %y = arith.addi %x, %entry : i32
      memref.store %y, %to[%i] : !four
      scf.yield %to, %from : !four, !four
    }
    gpu.barrier
    %final = memref.load %last#0[%i] : !four
    memref.store %final, %out[%c2, %i] : memref<4x4xi32>

    memref.store %hundred, %shared[%i] : !shared
    %in_shared = memref.memory_space_cast %shared : !shared to !four
    %in_own = memref.memory_space_cast %own : !own to !four
    cf.cond_br %low, ^choose, ^write(%a : !four)
  ^choose:
    cf.cond_br %odd, ^write(%in_shared : !four), ^write(%in_own : !four)
  ^write(%place: !four):
    memref.store %entry, %place[%i] : !four
    gpu.barrier
    %back = memref.load %place[%i] : !four
    %other = memref.load %shared[%mirror] : !shared
    %sum = arith.addi %back, %other : i32
    memref.store %sum, %out[%c3, %i] : memref<4x4xi32>
    gpu.return
  }
}
