// Items that are passed by reference: a struct with padding, whose contents move, and one that points to its data.
// RUN: %S/inputs/run_on.sh 'neon opencl gfx942' %s --arg 0 | FileCheck %s
// CHECK: arg0: 3xi64 = [40, 780, 1560]
!pair = !llvm.struct<(i8, i64)>
omp.declare_reduction @add_pairs : !llvm.ptr alloc {
  %one = arith.constant 1 : i32
  %copy = llvm.alloca %one x !pair : (i32) -> !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
} init {
^bb0(%original: !llvm.ptr, %copy: !llvm.ptr):
  %zero = llvm.mlir.zero : !pair
  llvm.store %zero, %copy : !pair, !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
} combiner {
^bb0(%into: !llvm.ptr, %from: !llvm.ptr):
  %more = llvm.load %from : !llvm.ptr -> !pair
  %count = llvm.extractvalue %more[0] : !pair
  %sum = llvm.extractvalue %more[1] : !pair
  func.call @add_to_pair(%into, %count, %sum) : (!llvm.ptr, i8, i64) -> ()
  omp.yield(%into : !llvm.ptr)
}

omp.declare_reduction @add_boxes : !llvm.ptr alloc {
  %one = arith.constant 1 : i32
  %box = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  omp.yield(%box : !llvm.ptr)
} init {
^bb0(%original: !llvm.ptr, %box: !llvm.ptr):
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i64
  %data = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  llvm.store %zero, %data : i64, !llvm.ptr
  llvm.store %data, %box : !llvm.ptr, !llvm.ptr
  omp.yield(%box : !llvm.ptr)
} combiner {
^bb0(%into: !llvm.ptr, %from: !llvm.ptr):
  %data = llvm.load %from : !llvm.ptr -> !llvm.ptr
  %more = llvm.load %data : !llvm.ptr -> i64
  func.call @add_to_box(%into, %more) : (!llvm.ptr, i64) -> ()
  omp.yield(%into : !llvm.ptr)
}

func.func private @add_to_pair(%pair: !llvm.ptr, %count: i8, %sum: i64) {
  %old = llvm.load %pair : !llvm.ptr -> !pair
  %old_count = llvm.extractvalue %old[0] : !pair
  %old_sum = llvm.extractvalue %old[1] : !pair
  %new_count = arith.addi %old_count, %count : i8
  %new_sum = arith.addi %old_sum, %sum : i64
  %half = llvm.insertvalue %new_count, %old[0] : !pair
  %new = llvm.insertvalue %new_sum, %half[1] : !pair
  llvm.store %new, %pair : !pair, !llvm.ptr
  return
}

func.func private @add_to_box(%box: !llvm.ptr, %more: i64) {
  %data = llvm.load %box : !llvm.ptr -> !llvm.ptr
  %old = llvm.load %data : !llvm.ptr -> i64
  %new = arith.addi %old, %more : i64
  llvm.store %new, %data : i64, !llvm.ptr
  return
}

func.func @kernel(%out: memref<3xi64>)
    attributes {known_block_size = array<i32: 7, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
  %one = arith.constant 1 : i32
  %once = arith.constant 1 : i8
  %zero = arith.constant 0 : i64
  %step = arith.constant 1 : i64
  %end = arith.constant 40 : i64
  %empty = llvm.mlir.zero : !pair
  %pair = llvm.alloca %one x !pair : (i32) -> !llvm.ptr
  %data = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  %box = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %empty, %pair : !pair, !llvm.ptr
  llvm.store %zero, %data : i64, !llvm.ptr
  llvm.store %data, %box : !llvm.ptr, !llvm.ptr
  omp.parallel reduction(byref @add_pairs %pair -> %my_pair, byref @add_boxes %box -> %my_box : !llvm.ptr, !llvm.ptr) {
    omp.wsloop {
      omp.loop_nest (%i) : i64 = (%zero) to (%end) step (%step) {
        %twice = arith.addi %i, %i : i64
        func.call @add_to_pair(%my_pair, %once, %i) : (!llvm.ptr, i8, i64) -> ()
        func.call @add_to_box(%my_box, %twice) : (!llvm.ptr, i64) -> ()
        omp.yield
      }
    }
    omp.terminator
  }
  %total = llvm.load %pair : !llvm.ptr -> !pair
  %byte = llvm.extractvalue %total[0] : !pair
  %count = arith.extui %byte : i8 to i64
  %sum = llvm.extractvalue %total[1] : !pair
  %boxed = llvm.load %data : !llvm.ptr -> i64
  %all = vector.from_elements %count, %sum, %boxed : vector<3xi64>
  %c0 = arith.constant 0 : index
  vector.store %all, %out[%c0] : memref<3xi64>, vector<3xi64>
  return
}
