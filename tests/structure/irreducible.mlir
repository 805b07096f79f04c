// A cycle of three blocks that lanes enter at any of them, within a cycle of two entries.
// TARGET: gpus

!buffer = memref<16xi32>

gpu.module @kernels {
  gpu.func @kernel(%data: !buffer) kernel
      attributes {known_block_size = array<i32: 16, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %lane = gpu.thread_id x
    %input = memref.load %data[%lane] : !buffer
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %seven = arith.constant 7 : i32
    %half = arith.constant 0.5 : f32
    %id = arith.index_cast %lane : index to i32
    %odd = arith.trunci %id : i32 to i1
    cf.cond_br %odd, ^choose(%input, %id : i32, i32), ^again(%input, %id : i32, i32)
  ^choose(%x: i32, %fuel: i32):
    %way = arith.remui %x, %three : i32
    cf.switch %way : i32, [default: ^add(%x, %fuel : i32, i32), 1: ^scale(%fuel, %half, %x : i32, f32, i32),
                           2: ^flip(%x, %fuel : i32, i32)]
  ^add(%a: i32, %a_fuel: i32):
    %sum = arith.addi %a, %seven : i32
    %real = arith.sitofp %a_fuel : i32 to f32
    cf.br ^scale(%a_fuel, %real, %sum : i32, f32, i32)
  ^scale(%b_fuel: i32, %factor: f32, %b: i32):
    %bits = arith.bitcast %factor : f32 to i32
    %product = arith.muli %b, %three : i32
    %mixed = arith.addi %product, %bits : i32
    %left = arith.subi %b_fuel, %one : i32
    %spent = arith.cmpi slt, %left, %zero : i32
    cf.cond_br %spent, ^done, ^flip(%mixed, %left : i32, i32)
  ^flip(%c: i32, %c_fuel: i32):
    %shifted = arith.shrui %c, %seven : i32
    %flipped = arith.xori %c, %shifted : i32
    %stays = arith.trunci %shifted : i32 to i1
    cf.cond_br %stays, ^add(%flipped, %c_fuel : i32, i32), ^again(%flipped, %c_fuel : i32, i32)
  ^again(%d: i32, %d_fuel: i32):
    %less = arith.subi %d_fuel, %one : i32
    %next = arith.addi %d, %less : i32
    memref.store %next, %data[%lane] : !buffer
    %ends = arith.cmpi slt, %less, %zero : i32
    cf.cond_br %ends, ^return, ^choose(%next, %less : i32, i32)
  ^done:
    memref.store %product, %data[%lane] : !buffer
    gpu.return
  ^return:
    gpu.return
  }
}
