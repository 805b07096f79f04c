// The `llvm` dialect beside upstream's others: aggregates, addresses in globals, and intrinsics, through every stage.
// CALL: --entry main --arg 5
// CALL: --entry main --arg -3

llvm.mlir.global internal constant @numbers(dense<[[1, 2, 3], [40, 50, 60]]> : tensor<2x3xi16>) : !llvm.array<2 x array<3 x i16>>
llvm.mlir.global internal thread_local @calls(100 : i32) : i32
llvm.mlir.global internal constant @entry() : !llvm.struct<(i8, ptr, ptr)> {
  %0 = llvm.mlir.zero : !llvm.struct<(i8, ptr, ptr)>
  %numbers = llvm.mlir.addressof @numbers : !llvm.ptr
  %row = llvm.getelementptr %numbers[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x array<3 x i16>>
  %1 = llvm.insertvalue %row, %0[1] : !llvm.struct<(i8, ptr, ptr)>
  %function = llvm.mlir.addressof @checked_sum : !llvm.ptr
  %2 = llvm.insertvalue %function, %1[2] : !llvm.struct<(i8, ptr, ptr)>
  llvm.return %2 : !llvm.struct<(i8, ptr, ptr)>
}

llvm.func internal @checked_sum(%a: i32, %b: i32) -> !llvm.struct<(i32, i1)> {
  %sum = "llvm.intr.uadd.with.overflow"(%a, %b) : (i32, i32) -> !llvm.struct<(i32, i1)>
  llvm.return %sum : !llvm.struct<(i32, i1)>
}

func.func @main(%x: i32) -> (i32, i1, i32) {
  %entry = llvm.mlir.addressof @entry : !llvm.ptr
  %whole = llvm.load %entry : !llvm.ptr -> !llvm.struct<(i8, ptr, ptr)>
  %row = llvm.extractvalue %whole[1] : !llvm.struct<(i8, ptr, ptr)>
  %function = llvm.extractvalue %whole[2] : !llvm.struct<(i8, ptr, ptr)>
  %last = llvm.getelementptr %row[2] : (!llvm.ptr) -> !llvm.ptr, i16
  %short = llvm.load %last : !llvm.ptr -> i16
  %sixty = arith.extsi %short : i16 to i32
  %checked = llvm.call %function(%x, %sixty) : !llvm.ptr, (i32, i32) -> !llvm.struct<(i32, i1)>
  %sum = llvm.extractvalue %checked[0] : !llvm.struct<(i32, i1)>
  %carry = llvm.extractvalue %checked[1] : !llvm.struct<(i32, i1)>
  %calls = llvm.mlir.addressof @calls : !llvm.ptr
  %count = llvm.load %calls : !llvm.ptr -> i32
  %swapped = llvm.intr.bswap(%count) : (i32) -> i32
  return %sum, %carry, %swapped : i32, i1, i32
}
