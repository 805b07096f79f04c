// Lanes leave a loop one by one and by two exits, and meet again at the barriers of the loop around it.
// TARGET: gpus

!buffer = memref<16xi32>

gpu.module @kernels {
  gpu.func @kernel(%data: !buffer) workgroup(%shared: memref<16xi32, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 16, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %lane = gpu.thread_id x
    %input = memref.load %data[%lane] : !buffer
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %mask = arith.constant 15 : i32
    %id = arith.index_cast %lane : index to i32
    cf.br ^round(%zero, %input : i32, i32)
  ^round(%r: i32, %x: i32):
    cf.br ^search(%zero : i32)
  ^search(%i: i32):
    %bits = arith.shrui %x, %i : i32
    %low = arith.andi %bits, %three : i32
    %found = arith.cmpi eq, %low, %three : i32
    cf.cond_br %found, ^hit, ^further
  ^further:
    %next = arith.addi %i, %one : i32
    %more = arith.cmpi slt, %next, %id : i32
    cf.cond_br %more, ^search(%next : i32), ^share(%bits : i32)
  ^hit:
    %tagged = arith.muli %bits, %mask : i32
    cf.br ^share(%tagged : i32)
  ^share(%y: i32):
    // The counter was the same in all lanes of the loop, and is not here.
    %z = arith.addi %y, %i : i32
    memref.store %z, %shared[%lane] : memref<16xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %beside = arith.addi %id, %three : i32
    %wrapped = arith.andi %beside, %mask : i32
    %at = arith.index_cast %wrapped : i32 to index
    %other = memref.load %shared[%at] : memref<16xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %sum = arith.addi %other, %x : i32
    %next_r = arith.addi %r, %one : i32
    %again = arith.cmpi slt, %next_r, %three : i32
    cf.cond_br %again, ^round(%next_r, %sum : i32, i32), ^done
  ^done:
    memref.store %sum, %data[%lane] : !buffer
    gpu.return
  }
}
