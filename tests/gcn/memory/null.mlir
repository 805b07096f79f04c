// Null stays null on the way to the generic space and back, and the first byte of a segment is not null.
// The first work item takes the null pointers.
// RUN: for chip in gfx900 gfx942 gfx1100; do \
// RUN:   sed "s/CHIP/$chip/" %s > %t.mlir && \
// RUN:   rappel compile %t.mlir --target $chip | FileCheck %s --check-prefix CODE && \
// RUN:   rappel run %t.mlir --target $chip --arg '[0, 0]' | FileCheck %s || exit; \
// RUN: done
// CODE-DAG: src_shared_base
// CODE-DAG: src_private_base
// CHECK: arg1: 2x6xi8 =
// CHECK-NEXT: [1, 1, 1, 1, 1, 1]
// CHECK-NEXT: [0, 0, 0, 0, 0, 0]
module attributes {rappel.stage = "simplify", rappel.target = "CHIP"} {
  memref.global "private" @tile : memref<4xi8> = dense<0> {alignment = 4, rappel.space = "workgroup", rappel.element = i32}
  func.func @kernel(%zeros: !core.ptr<1>, %out: !core.ptr<1>) attributes {
      rappel.source = (memref<2xi32>, memref<2x6xi8>) -> (), rappel.kernel, rappel.block_size = [2, 1, 1], rappel.grid_size = [1, 1, 1]} {
    %id = "core.work_item_id"() {dimension = 0, bound = 2} : () -> i32
    %zero = "core.load"(%zeros) : (!core.ptr<1>) -> i32
    %is_null = "core.eq"(%id, %zero) : (i32, i32) -> i1
    %null = "core.const"() {value = 0} : () -> !core.ptr<0>
    %wide = "core.zext"(%id) : (i32) -> i64
    %six = "core.const"() {value = 6 : i64} : () -> i64
    %one = "core.const"() {value = 1 : i64} : () -> i64
    %row = "core.mul"(%wide, %six) : (i64, i64) -> i64
    %at0 = "core.ptradd"(%out, %row) : (!core.ptr<1>, i64) -> !core.ptr<1>
    %at1 = "core.ptradd"(%at0, %one) : (!core.ptr<1>, i64) -> !core.ptr<1>
    %at2 = "core.ptradd"(%at1, %one) : (!core.ptr<1>, i64) -> !core.ptr<1>
    %at3 = "core.ptradd"(%at2, %one) : (!core.ptr<1>, i64) -> !core.ptr<1>
    %at4 = "core.ptradd"(%at3, %one) : (!core.ptr<1>, i64) -> !core.ptr<1>
    %at5 = "core.ptradd"(%at4, %one) : (!core.ptr<1>, i64) -> !core.ptr<1>

    %shared_null = "core.const"() {value = 0} : () -> !core.ptr<3>
    %shared_start = "core.address"() {name = @tile} : () -> !core.ptr<3>
    %shared = "core.select"(%is_null, %shared_null, %shared_start) : (i1, !core.ptr<3>, !core.ptr<3>) -> !core.ptr<3>
    %shared_flat = "core.space_cast"(%shared) : (!core.ptr<3>) -> !core.ptr<0>
    %shared_back = "core.space_cast"(%shared_flat) : (!core.ptr<0>) -> !core.ptr<3>
    %test0 = "core.eq"(%shared_flat, %null) : (!core.ptr<0>, !core.ptr<0>) -> i1
    %byte0 = "core.zext"(%test0) : (i1) -> i8
    "core.store"(%at0, %byte0) : (!core.ptr<1>, i8) -> ()
    %test1 = "core.eq"(%shared_back, %shared_null) : (!core.ptr<3>, !core.ptr<3>) -> i1
    %byte1 = "core.zext"(%test1) : (i1) -> i8
    "core.store"(%at1, %byte1) : (!core.ptr<1>, i8) -> ()

    %own_null = "core.const"() {value = 0} : () -> !core.ptr<5>
    %own_start = "core.slot"() {size = 4, alignment = 4} : () -> !core.ptr<5>
    %own = "core.select"(%is_null, %own_null, %own_start) : (i1, !core.ptr<5>, !core.ptr<5>) -> !core.ptr<5>
    %own_flat = "core.space_cast"(%own) : (!core.ptr<5>) -> !core.ptr<0>
    %own_back = "core.space_cast"(%own_flat) : (!core.ptr<0>) -> !core.ptr<5>
    %test2 = "core.eq"(%own_flat, %null) : (!core.ptr<0>, !core.ptr<0>) -> i1
    %byte2 = "core.zext"(%test2) : (i1) -> i8
    "core.store"(%at2, %byte2) : (!core.ptr<1>, i8) -> ()
    %test3 = "core.eq"(%own_back, %own_null) : (!core.ptr<5>, !core.ptr<5>) -> i1
    %byte3 = "core.zext"(%test3) : (i1) -> i8
    "core.store"(%at3, %byte3) : (!core.ptr<1>, i8) -> ()

    %global_null = "core.const"() {value = 0} : () -> !core.ptr<1>
    %global = "core.select"(%is_null, %global_null, %out) : (i1, !core.ptr<1>, !core.ptr<1>) -> !core.ptr<1>
    %global_flat = "core.space_cast"(%global) : (!core.ptr<1>) -> !core.ptr<0>
    %global_back = "core.space_cast"(%global_flat) : (!core.ptr<0>) -> !core.ptr<1>
    %test4 = "core.eq"(%global_flat, %null) : (!core.ptr<0>, !core.ptr<0>) -> i1
    %byte4 = "core.zext"(%test4) : (i1) -> i8
    "core.store"(%at4, %byte4) : (!core.ptr<1>, i8) -> ()
    %test5 = "core.eq"(%global_back, %global_null) : (!core.ptr<1>, !core.ptr<1>) -> i1
    %byte5 = "core.zext"(%test5) : (i1) -> i8
    "core.store"(%at5, %byte5) : (!core.ptr<1>, i8) -> ()
    return
  }
}
