// An ordering becomes fences around a relaxed access, which reach as far as its scope, and in workgroup memory no further.
// RUN: for chip in gfx900 gfx942 gfx1100; do \
// RUN:   sed "s/CHIP/$chip/" %s > %t.mlir && \
// RUN:   rappel compile %t.mlir --target $chip | FileCheck %s --check-prefixes CODE,$chip && \
// RUN:   rappel run %t.mlir --target $chip --arg '[10, 0]' | FileCheck %s || exit; \
// RUN: done
// CHECK: arg0: 2xi32 = [7, 24]
module attributes {rappel.stage = "simplify", rappel.target = "CHIP"} {
  memref.global "private" @tile : memref<4xi8> = dense<0> {alignment = 4, rappel.space = "workgroup", rappel.element = i32}
  func.func @kernel(%first: !core.ptr<1>) attributes {
      rappel.source = (memref<2xi32>) -> (), rappel.kernel, rappel.block_size = [1, 1, 1], rappel.grid_size = [1, 1, 1]} {
    %seven = "core.const"() {value = 7 : i32} : () -> i32
    %four = "core.const"() {value = 4 : i64} : () -> i64
    %second = "core.ptradd"(%first, %four) : (!core.ptr<1>, i64) -> !core.ptr<1>
    %tile = "core.address"() {name = @tile} : () -> !core.ptr<3>

    // CODE-NOT: buffer_
    // CODE: global_atomic_add
    %ten = "core.atomic_add"(%first, %seven) {scope = 3, ordering = 0} : (!core.ptr<1>, i32) -> i32
    "core.store"(%tile, %ten) : (!core.ptr<3>, i32) -> ()

    // CODE-NOT: buffer_
    // CODE: ds_add_u32
    // gfx1100: buffer_gl0_inv
    %unread = "core.atomic_add"(%tile, %seven) {scope = 4, ordering = 4} : (!core.ptr<3>, i32) -> i32
    %sum = "core.load"(%tile) : (!core.ptr<3>) -> i32

    // gfx900-NOT: buffer_
    // gfx900: global_atomic_cmpswap {{.*}} glc
    // gfx900: s_waitcnt vmcnt(0)
    // gfx900: buffer_wbinvl1_vol
    // gfx942: buffer_wbl2 sc0 sc1
    // gfx942: global_atomic_cmpswap {{.*}} sc0 sc1
    // gfx942: s_waitcnt vmcnt(0)
    // gfx942: buffer_inv sc0 sc1
    // gfx1100: global_atomic_cmpswap_b32 {{.*}} glc
    // gfx1100: s_waitcnt vmcnt(0)
    // gfx1100: buffer_gl1_inv
    %found = "core.compare_exchange"(%first, %sum, %seven) {scope = 4, ordering = 4} : (!core.ptr<1>, i32, i32) -> i32
    %total = "core.add"(%found, %seven) : (i32, i32) -> i32

    // gfx942: buffer_wbl2 sc1
    // gfx942: global_store_dword {{.*}} offset:4 sc1
    "core.atomic_store"(%second, %total) {scope = 3, ordering = 2} : (!core.ptr<1>, i32) -> ()
    return
  }
}
