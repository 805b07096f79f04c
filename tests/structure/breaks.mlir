// From the innermost of three loops, lanes go on with each loop around it, or leave them all.
// TARGET: gpus

!buffer = memref<16xi32>

gpu.module @kernels {
  gpu.func @kernel(%data: !buffer, %where: !buffer) kernel
      attributes {known_block_size = array<i32: 16, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %lane = gpu.thread_id x
    %input = memref.load %data[%lane] : !buffer
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %shift = arith.constant 27 : i32
    %odd = arith.constant 747796405 : i32
    cf.br ^outer(%zero, %input : i32, i32)
  ^outer(%i: i32, %a: i32):
    %next_i = arith.addi %i, %one : i32
    %more_i = arith.cmpi slt, %i, %three : i32
    cf.cond_br %more_i, ^middle(%zero, %a : i32, i32), ^done(%a : i32)
  ^middle(%j: i32, %b: i32):
    %next_j = arith.addi %j, %one : i32
    %more_j = arith.cmpi slt, %j, %three : i32
    cf.cond_br %more_j, ^inner(%zero, %b : i32, i32), ^outer(%next_i, %b : i32, i32)
  ^inner(%k: i32, %c: i32):
    %next_k = arith.addi %k, %one : i32
    %product = arith.muli %c, %odd : i32
    %d = arith.addi %product, %next_k : i32
    %key = arith.shrui %d, %shift : i32
    cf.switch %key : i32, [default: ^latch, 3: ^found, 4: ^outer(%next_i, %d : i32, i32), 5: ^outer(%next_i, %c : i32, i32),
                           6: ^middle(%next_j, %product : i32, i32), 7: ^middle(%next_j, %d : i32, i32)]
  ^latch:
    %more_k = arith.cmpi slt, %next_k, %three : i32
    cf.cond_br %more_k, ^inner(%next_k, %d : i32, i32), ^middle(%next_j, %d : i32, i32)
  ^found:
    %row = arith.muli %i, %three : i32
    %cell = arith.addi %row, %j : i32
    %plane = arith.muli %cell, %three : i32
    %place = arith.addi %plane, %k : i32
    memref.store %place, %where[%lane] : !buffer
    cf.br ^done(%product : i32)
  ^done(%result: i32):
    memref.store %result, %data[%lane] : !buffer
    gpu.return
  }
}
