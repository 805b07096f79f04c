// Accesses that go, move or pair up, and those that must not because their buffers overlap.
// RUN: rappel compile %s --target neon | FileCheck %s
// CALL: --entry overlaps
// CALL: --entry unaliased
// CALL: --entry slots

// The store through `b` may change `a`, and the read of `b` may see the first store.
// CHECK-LABEL:   "straight":
// CHECK-COUNT-3: {{ld[rp] }}
// CHECK:         ret
func.func private @straight(%a: memref<4xi32>, %b: memref<4xi32>) -> i32 attributes {no_inline} {
  %first = affine.load %a[0] : memref<4xi32>
  %square = arith.muli %first, %first : i32
  affine.store %square, %b[0] : memref<4xi32>
  %second = affine.load %a[0] : memref<4xi32>
  affine.store %first, %a[1] : memref<4xi32>
  %third = affine.load %b[1] : memref<4xi32>
  affine.store %second, %a[1] : memref<4xi32>
  %sum = arith.subi %second, %third : i32
  return %sum : i32
}

// A test at the entry picks between a body that keeps the total in a register and one that does not.
// CHECK-LABEL: "accumulate":
// CHECK:       b.{{lo|hs|hi|ls}}
// CHECK:       ldp
func.func private @accumulate(%items: memref<64xi32>, %total: memref<4xi32>) attributes {no_inline} {
  affine.for %i = 0 to 64 {
    %item = affine.load %items[%i] : memref<64xi32>
    %scale = affine.load %total[0] : memref<4xi32>
    %before = affine.load %total[3] : memref<4xi32>
    %term = arith.muli %item, %scale : i32
    %after = arith.addi %before, %term : i32
    affine.store %after, %total[3] : memref<4xi32>
  }
  return
}

func.func private @shift(%from: memref<64xi32>, %to: memref<64xi32>) attributes {no_inline} {
  affine.for %i = 0 to 64 {
    %item = affine.load %from[%i] : memref<64xi32>
    %square = arith.muli %item, %item : i32
    %sum = arith.addi %square, %item : i32
    affine.store %sum, %to[%i] : memref<64xi32>
  }
  return
}

// Each callee gets views that are equal, that overlap by little or much at either end, and that only touch.
func.func @overlaps(%bytes: memref<768xi8>, %hashes: memref<10xi32>) {
  %offsets = arith.constant dense<[256, 260, 252, 4, 0, 508, 512, 244, 496, 500]> : vector<10xi16>
  %middle = arith.constant 256 : index
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %scale = arith.constant 31 : i32
  %words = memref.alloca() : memref<768xi8>
  affine.for %case = 0 to 10 {
    memref.copy %bytes, %words : memref<768xi8> to memref<768xi8>
    %short = vector.extract %offsets[%case] : i16 from vector<10xi16>
    %offset = arith.index_cast %short : i16 to index
    %a = memref.view %words[%middle][] : memref<768xi8> to memref<64xi32>
    %b = memref.view %words[%offset][] : memref<768xi8> to memref<64xi32>
    %small_a = memref.view %words[%middle][] : memref<768xi8> to memref<4xi32>
    %small_b = memref.view %words[%offset][] : memref<768xi8> to memref<4xi32>
    %first = func.call @straight(%small_a, %small_b) : (memref<4xi32>, memref<4xi32>) -> i32
    func.call @accumulate(%a, %small_b) : (memref<64xi32>, memref<4xi32>) -> ()
    func.call @shift(%a, %b) : (memref<64xi32>, memref<64xi32>) -> ()
    %all = memref.view %words[%c0][] : memref<768xi8> to memref<192xi32>
    %hash = affine.for %i = 0 to 192 step 64 iter_args(%hash = %first) -> i32 {
      %lanes = vector.load %all[%i] : memref<192xi32>, vector<64xi32>
      %sum = vector.reduction <add>, %lanes : vector<64xi32> into i32
      %scaled = arith.muli %hash, %scale : i32
      %next = arith.addi %scaled, %sum : i32
      affine.yield %next : i32
    }
    affine.store %hash, %hashes[%case] : memref<10xi32>
  }
  return
}

// One load and one store of the total, and no test.
// CHECK-LABEL: "unaliased":
// CHECK-NOT:   b.{{lo|hs|hi|ls}}
// CHECK:       cbnz
// CHECK-NEXT:  str
// CHECK-NEXT:  ret
func.func @unaliased(%items: memref<320xi32>, %total: memref<1xi32> {llvm.noalias}) {
  affine.for %i = 0 to 320 {
    %item = affine.load %items[%i] : memref<320xi32>
    %before = affine.load %total[0] : memref<1xi32>
    %after = arith.addi %before, %item : i32
    affine.store %after, %total[0] : memref<1xi32>
  }
  return
}

func.func private @bump(%cell: memref<4xi32>) attributes {no_inline} {
  %old = affine.load %cell[1] : memref<4xi32>
  %new = arith.addi %old, %old : i32
  affine.store %new, %cell[1] : memref<4xi32>
  return
}

// A call changes the slot that it is given, and so does a store through a chosen pointer. The load far past the
// buffer never runs, so it must not leave its loop.
func.func @slots(%data: memref<4xi32>, %which: i1) -> (i32, i32, vector<4xi32>, i32) {
  %c0 = arith.constant 0 : index
  %given = memref.alloca() : memref<4xi32>
  %chosen = memref.alloca() : memref<4xi32>
  %pieces = memref.alloca() : memref<4xi32>
  %lanes = vector.load %data[%c0] : memref<4xi32>, vector<4xi32>
  %item = affine.load %data[2] : memref<4xi32>
  affine.store %item, %given[1] : memref<4xi32>
  affine.store %item, %chosen[1] : memref<4xi32>
  vector.store %lanes, %pieces[%c0] : memref<4xi32>, vector<4xi32>
  func.call @bump(%given) : (memref<4xi32>) -> ()
  %bumped = affine.load %given[1] : memref<4xi32>
  %either = arith.select %which, %chosen, %data : memref<4xi32>
  affine.store %bumped, %either[1] : memref<4xi32>
  %seen = affine.load %chosen[1] : memref<4xi32>
  %own = affine.load %data[1] : memref<4xi32>
  %both = arith.xori %seen, %own : i32
  affine.store %bumped, %pieces[3] : memref<4xi32>
  %patched = vector.load %pieces[%c0] : memref<4xi32>, vector<4xi32>
  %far = arith.constant 0x10000000000 : index
  %sum = affine.for %i = 0 to 500 iter_args(%sum = %item) -> i32 {
    %is_never = arith.cmpi eq, %sum, %bumped : i32
    %term = scf.if %is_never -> i32 {
      %beyond = memref.load %data[%far] : memref<4xi32>
      scf.yield %beyond : i32
    } else {
      scf.yield %both : i32
    }
    %next = arith.addi %sum, %term : i32
    affine.yield %next : i32
  }
  return %bumped, %both, %patched, %sum : i32, i32, vector<4xi32>, i32
}
