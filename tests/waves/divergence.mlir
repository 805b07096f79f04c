// Lanes part at nested branches and leave two loops at different times. They carry out of them a truth value, a
// counter that is uniform only inside, and two values that trade places in every round.
// TARGET: gfx900, gfx942, gfx1100
// CALL: --block 70 --grid 1
gpu.module @kernels {
  gpu.func @kernel(%values: memref<70xi32>, %marks: memref<70xi8>) kernel {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %seven = arith.constant 7 : i32
    %false = arith.constant false
    %at = gpu.thread_id x
    %x = memref.load %values[%at] : memref<70xi32>
    %limit = arith.andi %x, %seven : i32
    %idle = arith.cmpi eq, %limit, %seven : i32
    cf.cond_br %idle, ^end, ^outer(%zero, %x, %one, %false : i32, i32, i32, i1)
  ^outer(%i: i32, %a: i32, %b: i32, %flag: i1):
    %low = arith.andi %a, %three : i32
    cf.br ^inner(%zero, %b, %flag : i32, i32, i1)
  ^inner(%j: i32, %sum: i32, %odd: i1):
    %more = arith.addi %sum, %j : i32
    %bit = arith.trunci %more : i32 to i1
    %parity = arith.xori %odd, %bit : i1
    %next_j = arith.addi %j, %one : i32
    cf.cond_br %parity, ^mark, ^test
  ^mark:
    %byte = arith.trunci %more : i32 to i8
    memref.store %byte, %marks[%at] : memref<70xi8>
    %escapes = arith.cmpi eq, %next_j, %three : i32
    cf.cond_br %escapes, ^done(%i, %more, %odd : i32, i32, i1), ^test
  ^test:
    %again = arith.cmpi ult, %j, %low : i32
    cf.cond_br %again, ^inner(%next_j, %more, %parity : i32, i32, i1), ^latch
  ^latch:
    %next_i = arith.addi %i, %one : i32
    %goes_on = arith.cmpi ult, %i, %limit : i32
    cf.cond_br %goes_on, ^outer(%next_i, %b, %a, %parity : i32, i32, i32, i1), ^done(%next_j, %a, %parity : i32, i32, i1)
  ^done(%count: i32, %last: i32, %truth: i1):
    %scaled = arith.muli %last, %seven : i32
    %chosen = arith.select %truth, %scaled, %last : i32
    %result = arith.addi %chosen, %count : i32
    memref.store %result, %values[%at] : memref<70xi32>
    cf.br ^end
  ^end:
    gpu.return
  }
}
