// Scalars of each kind, and memrefs whose sizes and strides come at run time, in a `func.func` that is a kernel.
// TARGET: gpus
// CALL: --grid 2 --arg '[[1, 2, 3], [4, 5, 6]]' --arg -3 --arg 0.5 --arg 4294967296 --arg 1 --arg 0:3x2 --arg 2
// CALL: --grid 1 --arg '[[7]]' --arg 100 --arg -1 --arg 1 --arg 0 --arg 0:1x1 --arg 0
func.func @kernel(%in: memref<?x?xi32>, %byte: i8, %scale: f32, %far: i64, %negate: i1,
                  %out: memref<?x?xi64, strided<[?, 2], offset: 1>>, %more: index)
    attributes {known_block_size = array<i32: 4, 1, 1>} {
  %c1 = arith.constant 1 : index
  %row = gpu.block_id x
  %column = gpu.thread_id x
  %columns = memref.dim %in, %c1 : memref<?x?xi32>
  %exists = arith.cmpi ult, %column, %columns : index
  scf.if %exists {
    %x = memref.load %in[%row, %column] : memref<?x?xi32>
    %factor = arith.extsi %byte : i8 to i32
    %product = arith.muli %x, %factor : i32
    %real = arith.sitofp %product : i32 to f32
    %scaled = arith.mulf %real, %scale : f32
    %negated = arith.negf %scaled : f32
    %chosen = arith.select %negate, %negated, %scaled : f32
    %whole = arith.fptosi %chosen : f32 to i64
    %added = arith.index_cast %more : index to i64
    %moved = arith.addi %whole, %far : i64
    %result = arith.addi %moved, %added : i64
    memref.store %result, %out[%column, %row] : memref<?x?xi64, strided<[?, 2], offset: 1>>
  }
  return
}
