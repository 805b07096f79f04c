// Physical pointers in each storage class: cast, chosen and compared.
// TARGET: opencl
// CALL: --arg '[1, 2]' --arg '[30, 40]' --arg '[500, 600]' --arg 0
// RUN: rappel compile %s --target opencl | FileCheck %s --implicit-check-not USM
// RUN: rappel compile %s --target opencl --features +USMStorageClassesINTEL -o %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --check-prefixes CHECK,USM
// PoCL has no classes for unified memory, so the interpreter runs the instructions that were selected.
// RUN: rappel compile %s --target opencl --features +USMStorageClassesINTEL --stop-after select -o %t.mlir
// RUN: rappel eval %t.mlir --arg '[1, 2]' --arg '[30, 40]' --arg '[500, 600]' --arg 0 \
// RUN:   | diff - <(tail -n +2 %S/storage_classes.expected)
// RUN: fails 1 rappel compile %s --target opencl --features=-GenericPointer | FileCheck %s --check-prefix NO-GENERIC
// NO-GENERIC: without the feature `GenericPointer`

// CHECK:     OpCapability GenericPointer
// USM:       OpCapability USMStorageClassesINTEL
// USM:       OpExtension "SPV_INTEL_usm_storage_classes"
// CHECK-DAG: OpTypePointer CrossWorkgroup
// CHECK-DAG: OpTypePointer UniformConstant
// CHECK-DAG: OpTypePointer Workgroup
// CHECK-DAG: OpTypePointer Function
// CHECK-DAG: OpTypePointer Generic
// USM-DAG:   OpTypePointer DeviceOnly{{INTEL|ALTERA}}
// USM-DAG:   OpTypePointer HostOnly{{INTEL|ALTERA}}
// USM-DAG:   OpPtrCastToCrossWorkgroup{{INTEL|ALTERA}}
// CHECK-DAG: OpPtrCastToGeneric
// CHECK-DAG: OpGenericCastToPtr
// CHECK-DAG: OpConvertPtrToU

!two = memref<2xi32>
!shared = memref<2xi32, #gpu.address_space<workgroup>>
!own = memref<2xi32, #gpu.address_space<private>>

gpu.module @kernels {
  memref.global "private" constant @table : !two = dense<[7, 9]>

  gpu.func @kernel(%global: !two, %device: memref<2xi32, 6>, %host: memref<2xi32, 7>, %out: memref<2x5xi32>)
      workgroup(%shared: !shared) private(%own: !own) kernel
      attributes {known_block_size = array<i32: 2, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    %odd = arith.index_cast %i : index to i1
    %table = memref.get_global @table : !two
    %constant = memref.load %table[%i] : !two

    %from_device = memref.memory_space_cast %device : memref<2xi32, 6> to !two
    %from_host = memref.memory_space_cast %host : memref<2xi32, 7> to !two
    %from_shared = memref.memory_space_cast %shared : !shared to !two
    %from_own = memref.memory_space_cast %own : !own to !two
    %unified = arith.select %odd, %from_device, %from_host : !two
    %far = memref.load %unified[%i] : !two

    %near = arith.select %odd, %from_shared, %from_own : !two
    memref.store %far, %near[%i] : !two
    %narrowed = scf.if %odd -> i32 {
      %back = memref.memory_space_cast %near : !two to !shared
      %value = memref.load %back[%i] : !shared
      scf.yield %value : i32
    } else {
      scf.yield %constant : i32
    }

    %kept = arith.select %odd, %global, %near : !two
    %through = memref.load %kept[%i] : !two

    %here = memref.extract_aligned_pointer_as_index %kept : !two -> index
    %there = memref.extract_aligned_pointer_as_index %global : !two -> index
    %same = arith.cmpi eq, %here, %there : index
    %is_global = arith.extui %same : i1 to i32

    %all = vector.from_elements %constant, %far, %narrowed, %through, %is_global : vector<5xi32>
    vector.store %all, %out[%i, %c0] : memref<2x5xi32>, vector<5xi32>
    gpu.return
  }
}
