// Each `gpu.launch` becomes a kernel, whose arguments are what it captures. The host code around it is left out.
// TARGET: gpus
// CALL: --entry main_kernel --arg '[1, 2, 3, 4, 5, 6]' --arg 10
// CALL: --entry main_kernel_1 --arg '[1, 2, 3, 4, 5, 6]'
func.func private @square(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  return %square : i32
}

func.func @main(%offset: i32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %data = memref.alloc() : memref<6xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %first = arith.muli %bx, %sx : index
    %at = arith.addi %first, %tx : index
    %x = memref.load %data[%at] : memref<6xi32>
    %square = func.call @square(%x) : (i32) -> i32
    %sum = arith.addi %square, %offset : i32
    memref.store %sum, %data[%at] : memref<6xi32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1)
             workgroup(%swapped: memref<2xi32, #gpu.address_space<workgroup>>) {
    %x = memref.load %data[%tx] : memref<6xi32>
    %square = func.call @square(%x) : (i32) -> i32
    %other = arith.xori %tx, %c1 : index
    memref.store %square, %swapped[%other] : memref<2xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %y = memref.load %swapped[%tx] : memref<2xi32, #gpu.address_space<workgroup>>
    memref.store %y, %data[%tx] : memref<6xi32>
    gpu.terminator
  }
  memref.dealloc %data : memref<6xi32>
  return
}
