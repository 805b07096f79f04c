// How symbols, memrefs, tensors and narrow integers appear at a function's border.
// RUN: rappel compile %s --target neon --stop-after import | FileCheck %s

// CHECK: @outside(i32, i32, i8)
func.func private @outside(i8 {llvm.signext}, i1 {llvm.zeroext}, i8)
memref.global "private" @own : memref<i8> = dense<1>
memref.global "private" @foreign : memref<i8>

// CHECK-LABEL: @narrow(
// CHECK-DAG: "core.address"() {name = @own}
// CHECK-DAG: "core.extern_address"() {name = @foreign}
// CHECK: "core.sext"({{.*}}) : (i8) -> i32
// CHECK: "core.zext"({{.*}}) : (i1) -> i32
func.func @narrow(%flag: i1) {
  %own = memref.get_global @own : memref<i8>
  %foreign = memref.get_global @foreign : memref<i8>
  %a = memref.load %own[] : memref<i8>
  %b = memref.load %foreign[] : memref<i8>
  call @outside(%a, %flag, %b) : (i8, i1, i8) -> ()
  return
}

// CHECK: @memrefs(!core.ptr<0>, !core.ptr<0>, !core.ptr<0>, i64, i64, i64, i64, !core.ptr<0>)
func.func private @memrefs(memref<2x3xf32>, memref<?xf32>, memref<*xf32>)

// A large temporary is freed, and the scratch space of a loop is one slot.
// CHECK-LABEL: @temporaries(
// CHECK: @malloc
// CHECK: "core.slot"
// CHECK: @free
func.func @temporaries(%x: f32, %at: index, %out: memref<4xf32>) {
  %all = tensor.splat %x : tensor<4096xf32>
  affine.for %i = 0 to 4 {
    %scratch = memref.alloca() : memref<f32>
    %one = tensor.extract %all[%at] : tensor<4096xf32>
    memref.store %one, %scratch[] : memref<f32>
    %back = memref.load %scratch[] : memref<f32>
    affine.store %back, %out[%i] : memref<4xf32>
  }
  return
}
