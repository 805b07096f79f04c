// A function that was written with NEON intrinsics, in a kernel for any GPU. Each intrinsic is lowered by its meaning:
//
//   rappel compile examples/portable_neon.mlir --target gfx1100 --dialect neon
//   rappel run examples/portable_neon.mlir --target vulkan --dialect neon
module attributes {gpu.container_module} {
  gpu.module @module {
    // Scales the distances between pixels by Q15 gains, and looks the results up in a palette.
    func.func private @shade(%a: vector<8xi8>, %b: vector<8xi8>, %gains: vector<8xi16>, %palette: vector<16xi8>)
        -> vector<8xi8> {
      %three = llvm.mlir.constant(3 : i32) : i32
      %distance = llvm.call_intrinsic "llvm.aarch64.neon.uabd.v8i8"(%a, %b) : (vector<8xi8>, vector<8xi8>) -> vector<8xi8>
      %wide = llvm.zext %distance : vector<8xi8> to vector<8xi16>
      %scaled = llvm.call_intrinsic "llvm.aarch64.neon.sqrdmulh.v8i16"(%wide, %gains)
          : (vector<8xi16>, vector<8xi16>) -> vector<8xi16>
      %level = llvm.call_intrinsic "llvm.aarch64.neon.sqrshrun.v8i8"(%scaled, %three) : (vector<8xi16>, i32) -> vector<8xi8>
      %shade = llvm.call_intrinsic "llvm.aarch64.neon.tbx1.v8i8"(%a, %palette, %level)
          : (vector<8xi8>, vector<16xi8>, vector<8xi8>) -> vector<8xi8>
      return %shade : vector<8xi8>
    }

    gpu.func @kernel(%a: memref<32xi8>, %b: memref<32xi8>, %gains: memref<8xi16>, %palette: memref<16xi8>,
                     %out: memref<32xi8>) kernel
        attributes {known_block_size = array<i32: 4, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c8 = arith.constant 8 : index
      %id = gpu.thread_id x
      %at = arith.muli %id, %c8 : index
      %x = vector.load %a[%at] : memref<32xi8>, vector<8xi8>
      %y = vector.load %b[%at] : memref<32xi8>, vector<8xi8>
      %g = vector.load %gains[%c0] : memref<8xi16>, vector<8xi16>
      %p = vector.load %palette[%c0] : memref<16xi8>, vector<16xi8>
      %shade = func.call @shade(%x, %y, %g, %p) : (vector<8xi8>, vector<8xi8>, vector<8xi16>, vector<16xi8>) -> vector<8xi8>
      vector.store %shade, %out[%at] : memref<32xi8>, vector<8xi8>
      gpu.return
    }
  }
}
