// A switch in a loop, with cases that fall through, share a block, go round again, leave the loop and return.
// TARGET: gpus

!buffer = memref<16xi32>

gpu.module @kernels {
  gpu.func @kernel(%data: !buffer, %steps: !buffer) kernel
      attributes {known_block_size = array<i32: 16, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %lane = gpu.thread_id x
    %input = memref.load %data[%lane] : !buffer
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %eleven = arith.constant 11 : i32
    %limit = arith.constant 6 : i32
    %id = arith.index_cast %lane : index to i32
    cf.br ^test(%zero, %input : i32, i32)
  ^test(%i: i32, %x: i32):
    %more = arith.cmpi slt, %i, %limit : i32
    %j = arith.addi %i, %one : i32
    cf.cond_br %more, ^switch, ^after(%x : i32)
  ^switch:
    memref.store %j, %steps[%lane] : !buffer
    %sum = arith.addi %x, %id : i32
    %key = arith.remui %sum, %eleven : i32
    cf.switch %key : i32, [default: ^test(%j, %sum : i32, i32), 0: ^first, 1: ^second(%x : i32), 2: ^second(%id : i32),
                           3: ^third(%sum : i32), 5: ^after(%key : i32), 8: ^return, 9: ^first]
  ^first:
    %a = arith.muli %x, %three : i32
    cf.br ^second(%a : i32)
  ^second(%b: i32):
    %c = arith.xori %b, %eleven : i32
    cf.br ^third(%c : i32)
  ^third(%d: i32):
    %e = arith.divui %d, %j : i32
    cf.br ^test(%j, %e : i32, i32)
  ^after(%result: i32):
    %tagged = arith.addi %result, %i : i32
    memref.store %tagged, %data[%lane] : !buffer
    gpu.return
  ^return:
    gpu.return
  }
}
