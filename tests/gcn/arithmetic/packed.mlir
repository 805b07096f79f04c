// Vectors whose lanes share registers or instructions, dot products, and lanes that are not known.
// Each op is computed for each lane, and then once for the wave.
// RUN: rappel eval %s --target gfx900 > %t
// RUN: for chip in gfx900 gfx942 gfx1100; do rappel run %s --target $chip | diff - %t || exit; done
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func private @compute(%a: i64, %b: i64, %i: index, %out: memref<19x10xi64>) {
      %a1 = vector.broadcast %a : i64 to vector<1xi64>
      %b1 = vector.broadcast %b : i64 to vector<1xi64>
      %a_i16 = vector.bitcast %a1 : vector<1xi64> to vector<4xi16>
      %b_i16 = vector.bitcast %b1 : vector<1xi64> to vector<4xi16>
      %addi_i16 = arith.addi %a_i16, %b_i16 : vector<4xi16>
      %addi_i16_bits = vector.bitcast %addi_i16 : vector<4xi16> to vector<1xi64>
      %r0 = vector.extract %addi_i16_bits[0] : i64 from vector<1xi64>
      %at0 = arith.constant 0 : index
      memref.store %r0, %out[%at0, %i] : memref<19x10xi64>
      %subi_i16 = arith.subi %a_i16, %b_i16 : vector<4xi16>
      %subi_i16_bits = vector.bitcast %subi_i16 : vector<4xi16> to vector<1xi64>
      %r1 = vector.extract %subi_i16_bits[0] : i64 from vector<1xi64>
      %at1 = arith.constant 1 : index
      memref.store %r1, %out[%at1, %i] : memref<19x10xi64>
      %muli_i16 = arith.muli %a_i16, %b_i16 : vector<4xi16>
      %muli_i16_bits = vector.bitcast %muli_i16 : vector<4xi16> to vector<1xi64>
      %r2 = vector.extract %muli_i16_bits[0] : i64 from vector<1xi64>
      %at2 = arith.constant 2 : index
      memref.store %r2, %out[%at2, %i] : memref<19x10xi64>
      %minsi_i16 = arith.minsi %a_i16, %b_i16 : vector<4xi16>
      %minsi_i16_bits = vector.bitcast %minsi_i16 : vector<4xi16> to vector<1xi64>
      %r3 = vector.extract %minsi_i16_bits[0] : i64 from vector<1xi64>
      %at3 = arith.constant 3 : index
      memref.store %r3, %out[%at3, %i] : memref<19x10xi64>
      %maxui_i16 = arith.maxui %a_i16, %b_i16 : vector<4xi16>
      %maxui_i16_bits = vector.bitcast %maxui_i16 : vector<4xi16> to vector<1xi64>
      %r4 = vector.extract %maxui_i16_bits[0] : i64 from vector<1xi64>
      %at4 = arith.constant 4 : index
      memref.store %r4, %out[%at4, %i] : memref<19x10xi64>
      %xori_i16 = arith.xori %a_i16, %b_i16 : vector<4xi16>
      %xori_i16_bits = vector.bitcast %xori_i16 : vector<4xi16> to vector<1xi64>
      %r5 = vector.extract %xori_i16_bits[0] : i64 from vector<1xi64>
      %at5 = arith.constant 5 : index
      memref.store %r5, %out[%at5, %i] : memref<19x10xi64>
      %a_i8 = vector.bitcast %a1 : vector<1xi64> to vector<8xi8>
      %b_i8 = vector.bitcast %b1 : vector<1xi64> to vector<8xi8>
      %addi_i8 = arith.addi %a_i8, %b_i8 : vector<8xi8>
      %addi_i8_bits = vector.bitcast %addi_i8 : vector<8xi8> to vector<1xi64>
      %r6 = vector.extract %addi_i8_bits[0] : i64 from vector<1xi64>
      %at6 = arith.constant 6 : index
      memref.store %r6, %out[%at6, %i] : memref<19x10xi64>
      %muli_i8 = arith.muli %a_i8, %b_i8 : vector<8xi8>
      %muli_i8_bits = vector.bitcast %muli_i8 : vector<8xi8> to vector<1xi64>
      %r7 = vector.extract %muli_i8_bits[0] : i64 from vector<1xi64>
      %at7 = arith.constant 7 : index
      memref.store %r7, %out[%at7, %i] : memref<19x10xi64>
      %andi_i8 = arith.andi %a_i8, %b_i8 : vector<8xi8>
      %andi_i8_bits = vector.bitcast %andi_i8 : vector<8xi8> to vector<1xi64>
      %r8 = vector.extract %andi_i8_bits[0] : i64 from vector<1xi64>
      %at8 = arith.constant 8 : index
      memref.store %r8, %out[%at8, %i] : memref<19x10xi64>
      %maxsi_i8 = arith.maxsi %a_i8, %b_i8 : vector<8xi8>
      %maxsi_i8_bits = vector.bitcast %maxsi_i8 : vector<8xi8> to vector<1xi64>
      %r9 = vector.extract %maxsi_i8_bits[0] : i64 from vector<1xi64>
      %at9 = arith.constant 9 : index
      memref.store %r9, %out[%at9, %i] : memref<19x10xi64>
      %a_i32 = vector.bitcast %a1 : vector<1xi64> to vector<2xi32>
      %b_i32 = vector.bitcast %b1 : vector<1xi64> to vector<2xi32>
      %a_f16 = arith.sitofp %a_i16 : vector<4xi16> to vector<4xf16>
      %b_f16 = arith.sitofp %b_i16 : vector<4xi16> to vector<4xf16>
      %sub_f16 = arith.subf %a_f16, %b_f16 : vector<4xf16>
      %sub_f16_bits = vector.bitcast %sub_f16 : vector<4xf16> to vector<1xi64>
      %r10 = vector.extract %sub_f16_bits[0] : i64 from vector<1xi64>
      %at10 = arith.constant 10 : index
      memref.store %r10, %out[%at10, %i] : memref<19x10xi64>
      %lane0_f16 = vector.extract %b_f16[0] : f16 from vector<4xf16>
      %all0_f16 = vector.broadcast %lane0_f16 : f16 to vector<4xf16>
      %fma0_f16 = math.fma %all0_f16, %a_f16, %b_f16 : vector<4xf16>
      %fma0_f16_bits = vector.bitcast %fma0_f16 : vector<4xf16> to vector<1xi64>
      %r11 = vector.extract %fma0_f16_bits[0] : i64 from vector<1xi64>
      %at11 = arith.constant 11 : index
      memref.store %r11, %out[%at11, %i] : memref<19x10xi64>
      %lane1_f16 = vector.extract %b_f16[1] : f16 from vector<4xf16>
      %all1_f16 = vector.broadcast %lane1_f16 : f16 to vector<4xf16>
      %fma1_f16 = math.fma %all1_f16, %a_f16, %b_f16 : vector<4xf16>
      %fma1_f16_bits = vector.bitcast %fma1_f16 : vector<4xf16> to vector<1xi64>
      %r12 = vector.extract %fma1_f16_bits[0] : i64 from vector<1xi64>
      %at12 = arith.constant 12 : index
      memref.store %r12, %out[%at12, %i] : memref<19x10xi64>
      %a_f32 = arith.sitofp %a_i32 : vector<2xi32> to vector<2xf32>
      %b_f32 = arith.sitofp %b_i32 : vector<2xi32> to vector<2xf32>
      %sub_f32 = arith.subf %a_f32, %b_f32 : vector<2xf32>
      %sub_f32_bits = vector.bitcast %sub_f32 : vector<2xf32> to vector<1xi64>
      %r13 = vector.extract %sub_f32_bits[0] : i64 from vector<1xi64>
      %at13 = arith.constant 13 : index
      memref.store %r13, %out[%at13, %i] : memref<19x10xi64>
      %lane0_f32 = vector.extract %b_f32[0] : f32 from vector<2xf32>
      %all0_f32 = vector.broadcast %lane0_f32 : f32 to vector<2xf32>
      %fma0_f32 = math.fma %all0_f32, %a_f32, %b_f32 : vector<2xf32>
      %fma0_f32_bits = vector.bitcast %fma0_f32 : vector<2xf32> to vector<1xi64>
      %r14 = vector.extract %fma0_f32_bits[0] : i64 from vector<1xi64>
      %at14 = arith.constant 14 : index
      memref.store %r14, %out[%at14, %i] : memref<19x10xi64>
      %lane1_f32 = vector.extract %b_f32[1] : f32 from vector<2xf32>
      %all1_f32 = vector.broadcast %lane1_f32 : f32 to vector<2xf32>
      %fma1_f32 = math.fma %all1_f32, %a_f32, %b_f32 : vector<2xf32>
      %fma1_f32_bits = vector.bitcast %fma1_f32 : vector<2xf32> to vector<1xi64>
      %r15 = vector.extract %fma1_f32_bits[0] : i64 from vector<1xi64>
      %at15 = arith.constant 15 : index
      memref.store %r15, %out[%at15, %i] : memref<19x10xi64>
      %wa = arith.trunci %a : i64 to i32
      %wb = arith.trunci %b : i64 to i32
      %wa1 = vector.broadcast %wa : i32 to vector<1xi32>
      %bytes_a = vector.bitcast %wa1 : vector<1xi32> to vector<4xi8>
      %wb1 = vector.broadcast %wb : i32 to vector<1xi32>
      %bytes_b = vector.bitcast %wb1 : vector<1xi32> to vector<4xi8>
      %a_si = arith.extsi %bytes_a : vector<4xi8> to vector<4xi32>
      %b_si = arith.extsi %bytes_b : vector<4xi8> to vector<4xi32>
      %terms_si = arith.muli %a_si, %b_si : vector<4xi32>
      %dot_si = vector.reduction <add>, %terms_si, %wa : vector<4xi32> into i32
      %r16 = arith.extui %dot_si : i32 to i64
      %at16 = arith.constant 16 : index
      memref.store %r16, %out[%at16, %i] : memref<19x10xi64>
      %a_ui = arith.extui %bytes_a : vector<4xi8> to vector<4xi32>
      %b_ui = arith.extui %bytes_b : vector<4xi8> to vector<4xi32>
      %terms_ui = arith.muli %a_ui, %b_ui : vector<4xi32>
      %dot_ui = vector.reduction <add>, %terms_ui, %wa : vector<4xi32> into i32
      %r17 = arith.extui %dot_ui : i32 to i64
      %at17 = arith.constant 17 : index
      memref.store %r17, %out[%at17, %i] : memref<19x10xi64>
      %seven = arith.constant 7 : i64
      %pick = arith.andi %b, %seven : i64
      %lane = arith.index_cast %pick : i64 to index
      %picked = vector.extract %a_i8[%lane] : i8 from vector<8xi8>
      %put = vector.insert %picked, %b_i8[%lane] : i8 into vector<8xi8>
      %put_bits = vector.bitcast %put : vector<8xi8> to vector<1xi64>
      %r18 = vector.extract %put_bits[0] : i64 from vector<1xi64>
      %at18 = arith.constant 18 : index
      memref.store %r18, %out[%at18, %i] : memref<19x10xi64>
      return
    }

    gpu.func @kernel(%x: memref<8xi64>, %y: memref<8xi64>, %out: memref<19x10xi64>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 2, 1, 1>} {
      %lane = gpu.thread_id x
      %group = gpu.block_id x
      %zero = arith.constant 0 : index
      %width = arith.constant 8 : index
      %a = memref.load %x[%lane] : memref<8xi64>
      %b = memref.load %y[%lane] : memref<8xi64>
      %shared_a = memref.load %x[%group] : memref<8xi64>
      %shared_b = memref.load %y[%group] : memref<8xi64>
      %is_first_group = arith.cmpi eq, %group, %zero : index
      scf.if %is_first_group {
        func.call @compute(%a, %b, %lane, %out) : (i64, i64, index, memref<19x10xi64>) -> ()
      }
      %is_first_lane = arith.cmpi eq, %lane, %zero : index
      scf.if %is_first_lane {
        %after = arith.addi %width, %group : index
        func.call @compute(%shared_a, %shared_b, %after, %out) : (i64, i64, index, memref<19x10xi64>) -> ()
      }
      gpu.return
    }
  }
}
