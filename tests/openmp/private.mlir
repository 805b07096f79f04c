// Private copies that start undefined, as a copy, or as a region makes them. None of them reaches its original.
// RUN: %S/inputs/run_on.sh 'neon vulkan gfx1100' %s --arg 0 --arg 0 --arg 0 | FileCheck %s
// CHECK: arg0: 6xi32 = [147, 148, 149, 150, 151, 152]
// CHECK: arg1: 2xi32 = [100, 7]
// CHECK: arg2: i32 = 1
omp.private {type = private} @scratch : i32

omp.private {type = firstprivate} @copied : i32 copy {
^bb0(%original: !llvm.ptr, %copy: !llvm.ptr):
  %x = llvm.load %original : !llvm.ptr -> i32
  llvm.store %x, %copy : i32, !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
}

omp.private {type = private} @made : i32 init {
^bb0(%original: !llvm.ptr, %copy: !llvm.ptr):
  %forty = arith.constant 40 : i32
  llvm.store %forty, %copy : i32, !llvm.ptr
  omp.yield(%copy : !llvm.ptr)
}

// It stands for the original, so that its end shows.
omp.private {type = private} @marked : memref<i32> init {
^bb0(%original: memref<i32>, %copy: memref<i32>):
  omp.yield(%original : memref<i32>)
} dealloc {
^bb0(%copy: memref<i32>):
  %one = arith.constant 1 : i32
  %old = memref.load %copy[] : memref<i32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %copy[] : memref<i32>
  omp.yield
}

func.func @kernel(%out: memref<6xi32>, %after: memref<2xi32>, %ended: memref<i32>)
    attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %hundred = arith.constant 100 : i32
  %first = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %second = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %hundred, %first : i32, !llvm.ptr
  llvm.store %seven, %second : i32, !llvm.ptr
  omp.teams private(@copied %first -> %of_team : !llvm.ptr) {
    %x = llvm.load %of_team : !llvm.ptr -> i32
    %raised = arith.addi %x, %seven : i32
    llvm.store %raised, %of_team : i32, !llvm.ptr
    omp.distribute private(@made %second -> %offset : !llvm.ptr) {
      omp.loop_nest (%half) : index = (%c0) to (%c1) inclusive step (%c1) {
        %c2 = arith.constant 2 : index
        omp.parallel private(@copied %of_team -> %base : !llvm.ptr) private_barrier {
          omp.wsloop private(@scratch %second -> %temporary : !llvm.ptr) {
            omp.loop_nest (%i) : index = (%half) to (%c6) step (%c2) {
              %number = arith.index_cast %i : index to i32
              llvm.store %number, %temporary : i32, !llvm.ptr
              %a = llvm.load %base : !llvm.ptr -> i32
              %b = llvm.load %offset : !llvm.ptr -> i32
              %c = llvm.load %temporary : !llvm.ptr -> i32
              %ab = arith.addi %a, %b : i32
              %all = arith.addi %ab, %c : i32
              memref.store %all, %out[%i] : memref<6xi32>
              omp.yield
            }
          }
          omp.terminator
        }
        omp.yield
      }
    }
    omp.terminator
  }
  omp.parallel {
    omp.single private(@marked %ended -> %mark : memref<i32>) {
      omp.terminator
    }
    omp.terminator
  }
  %x = llvm.load %first : !llvm.ptr -> i32
  %y = llvm.load %second : !llvm.ptr -> i32
  memref.store %x, %after[%c0] : memref<2xi32>
  memref.store %y, %after[%c1] : memref<2xi32>
  return
}
