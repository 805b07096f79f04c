// Each op of `scf`, with loops that run never, once and often.
// CALL: --arg '[-77, 20, 30, 40]' --arg 0 --seed 1
// CALL: --arg '[1000, 20, 30, 40]' --arg 0 --seed 2
// CALL: --arg '[6, 20, 30, 40]' --arg 0 --seed 3
func.func @kernel(%x: memref<4xi32>, %out: memref<8xi32>, %grid: memref<3x4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %a = memref.load %x[%c0] : memref<4xi32>
  %wide = arith.index_castui %a : i32 to index
  %few = arith.andi %wide, %c3 : index

  %swapped:2 = scf.for %i = %c1 to %few step %c1 iter_args(%p = %a, %q = %one) -> (i32, i32) {
    %sum = arith.addi %p, %q : i32
    scf.yield %q, %sum : i32, i32
  }
  affine.store %swapped#1, %out[0] : memref<8xi32>

  %from = arith.constant 120 : i8
  %to = arith.constant 140 : i8
  %by = arith.constant 3 : i8
  %trips = scf.for unsigned %i = %from to %to step %by iter_args(%n = %zero) -> i32 : i8 {
    %more = arith.addi %n, %one : i32
    scf.yield %more : i32
  }
  affine.store %trips, %out[1] : memref<8xi32>

  %length:2 = scf.while (%rest = %a, %n = %zero) : (i32, i32) -> (i32, i32) {
    %any = arith.cmpi ne, %rest, %zero : i32
    scf.condition(%any) %n, %rest : i32, i32
  } do {
  ^body(%n: i32, %rest: i32):
    %half = arith.shrui %rest, %one : i32
    %more = arith.addi %n, %one : i32
    scf.yield %half, %more : i32, i32
  }
  affine.store %length#0, %out[2] : memref<8xi32>

  %negative = arith.cmpi slt, %a, %zero : i32
  %chosen = scf.if %negative -> i32 { scf.yield %trips : i32 } else { scf.yield %one : i32 }
  scf.if %negative { affine.store %a, %out[3] : memref<8xi32> }
  %case = scf.index_switch %few -> i32
  case 3 { scf.yield %chosen : i32 }
  case 0 { scf.yield %a : i32 }
  default { scf.yield %length#0 : i32 }
  affine.store %case, %out[4] : memref<8xi32>

  %region = scf.execute_region -> i32 {
    cf.cond_br %negative, ^yes, ^no
  ^yes:
    scf.yield %zero : i32
  ^no:
    scf.yield %chosen : i32
  }
  affine.store %region, %out[5] : memref<8xi32>

  %totals:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %c4) step (%c1, %c2) init (%zero, %one) -> (i32, i32) {
    %cell = memref.load %grid[%i, %j] : memref<3x4xi32>
    scf.reduce(%cell, %cell : i32, i32) {
    ^add(%l: i32, %r: i32):
      %sum = arith.addi %l, %r : i32
      scf.reduce.return %sum : i32
    }, {
    ^max(%l: i32, %r: i32):
      %larger = arith.maxsi %l, %r : i32
      scf.reduce.return %larger : i32
    }
  }
  affine.store %totals#0, %out[6] : memref<8xi32>
  affine.store %totals#1, %out[7] : memref<8xi32>

  scf.forall (%i, %j) = (1, 0) to (3, %few) step (1, 2) {
    %cell = memref.load %x[%j] : memref<4xi32>
    memref.store %cell, %grid[%i, %j] : memref<3x4xi32>
  }
  return
}
