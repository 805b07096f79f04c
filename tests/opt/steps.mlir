// Upstream passes alone give what `mlir-opt` gives, and need no target.
// RUN: mlir-opt %s --pass-pipeline 'builtin.module(func.func(affine-loop-unroll{unroll-factor=2}),cse)' | grep . > %t.peer
// RUN: rappel opt %s --pipeline 'func.func(affine-loop-unroll{unroll-factor=2}), cse' | diff - %t.peer
// RUN: rappel opt %s --pass-pipeline 'builtin.module(func.func(affine-loop-unroll{unroll-factor=2}),cse)' | diff - %t.peer

// Stages alone give what `compile` gives, at once or in two runs.
// RUN: rappel compile %s --target neon -o %t.s
// RUN: rappel opt %s --target neon --pipeline emit | diff - %t.s
// RUN: rappel opt %s --target neon --pipeline import,legalize | rappel opt - --pipeline select,emit | diff - %t.s

// Mixed, they compute the same. `canonicalize` makes an `arith.select` of the branch.
// RUN: rappel eval %s > %t.expected
// RUN: rappel opt %s --target neon --pipeline 'lower-affine,import,canonicalize,simplify,cse,simplify,select' \
// RUN:   --print-after-all -o %t.mlir 2> %t.dumps
// RUN: rappel eval %t.mlir | diff - %t.expected
// RUN: FileCheck %s --check-prefix DUMP < %t.dumps
// DUMP:      // -----// IR Dump After lower-affine //----- //
// DUMP:      scf.for
// DUMP:      IR Dump After import
// DUMP-NOT:  core.select
// DUMP:      IR Dump After canonicalize
// DUMP:      core.select
// DUMP:      IR Dump After simplify
// DUMP:      IR Dump After cse
// DUMP:      IR Dump After simplify
// DUMP:      IR Dump After legalize
// DUMP:      IR Dump After structure
// DUMP:      IR Dump After select
// DUMP-NEXT: rappel.stage = "select"
// DUMP-NOT:  IR Dump

// RUN: rappel opt %s --target neon --pipeline cse,emit --mlir-timing 2>&1 > /dev/null | FileCheck %s --check-prefix TIME
// TIME:      Total Execution Time: {{[0-9.]+}} seconds
// TIME:      %)  Parser
// TIME-NEXT: %)  cse
// TIME-NEXT: %)  import
// TIME:      %)  emit
// TIME:      (100.0%)  Total

// RUN: for pipeline in cs 'cse{x=1}' 'func.func(cse' 'cse,,cse' 'select{a=1}' rules 'rules{dialect=neon}' select,legalize \
// RUN:     emit,cse 'legalize,rules{dialect=core}' "$(printf 'a(%%.0s' {1..200})"; do \
// RUN:   fails 2 rappel opt %s --target neon --pipeline "$pipeline"; done | FileCheck %s --check-prefix USAGE
// USAGE: cannot run `cs`: 'cs' does not refer to a registered pass
// USAGE: no such option x
// USAGE: the brackets or quotes of the pipeline `func.func(cse` do not match
// USAGE: a step of the pipeline has no name
// USAGE: the stage `select` takes no options
// USAGE: write `rules{dialect=NAME}`
// USAGE: cannot run the rules of `neon`: the loaded dialects that are no targets are core
// USAGE: `legalize` cannot run after `select`
// USAGE: `cse` cannot run after `emit`
// USAGE: `rules{dialect=core}` cannot run after `legalize`
// USAGE: nested more than 100 deep
// RUN: fails 2 rappel opt %s --pipeline select | grep -q 'this needs `--target`'

// A pass that leaves what no stage could have is named.
// RUN: fails 1 rappel opt %s --pipeline import,convert-cf-to-llvm | grep -q 'in the step `convert-cf-to-llvm`'

func.func @largest(%numbers: memref<40xi32>, %least: i32) -> i32 {
  %largest = affine.for %i = 0 to 40 iter_args(%so_far = %least) -> i32 {
    %number = affine.load %numbers[%i] : memref<40xi32>
    %is_larger = arith.cmpi sgt, %number, %so_far : i32
    %next = scf.if %is_larger -> i32 { scf.yield %number : i32 } else { scf.yield %so_far : i32 }
    affine.yield %next : i32
  }
  return %largest : i32
}
