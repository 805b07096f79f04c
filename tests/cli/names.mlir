// Any name of a kernel or function reaches the symbol table, the metadata and the entry point as it is.
// RUN: for target in neon examples/riscv/riscv.tdl gfx900; do \
// RUN:   rappel compile %s --target $target -o %t.o && llvm-nm %t.o | FileCheck %s --check-prefix SYMBOL || exit; done
// RUN: rappel compile %s --target gfx1100 -o %t.hsaco --reflect %t.json
// RUN: llvm-nm --dynamic %t.hsaco | FileCheck %s --check-prefixes SYMBOL,DESCRIPTOR
// RUN: llvm-readelf --notes %t.hsaco | FileCheck %s --check-prefix METADATA
// RUN: jq -c '[.kernels[].name]' %t.json | FileCheck %s --check-prefix JSON
// RUN: rappel compile %s --target vulkan | spirv-as --target-env vulkan1.1 - -o - | spirv-dis | FileCheck %s --check-prefix SPIRV
// RUN: rappel compile %s --target opencl -o %t.spv && spirv-dis %t.spv | FileCheck %s --check-prefix SPIRV
// RUN: rappel compile %s --target neon --stop-after select | rappel compile - | cmp - <(rappel compile %s --target neon)

// SYMBOL-DAG: T v0{{$}}
// SYMBOL-DAG: T a"b\{{$}}
// SYMBOL-DAG: W .L0_end{{$}}
// SYMBOL-DAG: T größe {x} $1 %2{{$}}
// SYMBOL-DAG: T two{{[[:space:]]\.byte 7$}}
// DESCRIPTOR-DAG: R a"b\.kd
// DESCRIPTOR-DAG: V .L0_end.kd

// METADATA: .symbol: {{'?}}a"b\.kd
// METADATA: .symbol: .L0_end.kd
// METADATA: .symbol: "two\n.byte 7.kd"
// JSON: ["v0","a\"b\\",".L0_end","größe {x} $1 %2","two\n.byte 7"]

// SPIRV: OpEntryPoint {{.*}} "v0"
// SPIRV: OpEntryPoint {{.*}} "a\"b\\"
// SPIRV: OpEntryPoint {{.*}} ".L0_end"
// SPIRV: OpEntryPoint {{.*}} "größe {x} $1 %2"
// SPIRV: OpEntryPoint {{.*}} "two
// SPIRV-NEXT: .byte 7"

// GNU's assembler would read the second line of a name as code, so it is stopped.
// RUN: rappel compile %s --target neon | fails 1 aarch64-linux-gnu-as -o %t.o | FileCheck %s --check-prefix GNU
// GNU: a name holds a line break

// What no file can hold is refused.
// RUN: sed 's/^func.func @v0/func.func @".text"/' %s | fails 1 rappel compile - --target neon | FileCheck %s --check-prefix TAKEN
// RUN: sed 's/^func.func @v0/func.func @".L0_end.kd"/' %s | fails 1 rappel compile - --target gfx900 | FileCheck %s --check-prefix TAKEN
// RUN: sed 's/^func.func @v0/func.func @"a\\00b"/' %s | fails 1 rappel compile - --target neon | FileCheck %s --check-prefix ZERO
// RUN: sed 's/^func.func @v0/func.func @"a@b"/' %s | fails 1 rappel compile - --target gfx900 -o %t.hsaco | FileCheck %s --check-prefix VERSION
// TAKEN: error: a public symbol cannot be named {{.*}}: a section or a kernel's descriptor has that name
// ZERO: its name must be UTF-8 text, not empty and without a NUL
// VERSION: error: a linked code object cannot export "a@b"

func.func @v0() attributes {known_block_size = array<i32: 1, 1, 1>} { return }
func.func @"a\"b\\"() attributes {known_block_size = array<i32: 1, 1, 1>} { return }
func.func @".L0_end"() attributes {known_block_size = array<i32: 1, 1, 1>} { return }
func.func @"größe {x} $1 %2"() attributes {known_block_size = array<i32: 1, 1, 1>} { return }
func.func @"two\0A.byte 7"() attributes {known_block_size = array<i32: 1, 1, 1>} { return }
