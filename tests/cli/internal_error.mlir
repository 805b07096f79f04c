// An internal error names the stage and the function, leaves no output, and saves a folder that repeats it alone.
// RUN: mkdir -p %t/work/sub %t/saved && cp %s %t/work/in.mlir && cp examples/fixed/fixed.tdl %t/work
// RUN: cd %t/work/sub && TMPDIR=%t/saved RAPPEL_FAULT='panic in simplify' \
// RUN:   fails 3 rappel compile ../in.mlir --stop-after simplify --dialect=%t/work/fixed.tdl -o %t/out.mlir > %t/said
// RUN: FileCheck %s --check-prefix PANIC < %t/said && test ! -e %t/out.mlir && rm -r %t/work
// RUN: TMPDIR=%t RAPPEL_FAULT='panic in simplify' fails 3 sh %t/saved/rappel-fault-*/run.sh | FileCheck %s --check-prefix PANIC
// PANIC: error: internal error in the stage `simplify`, in the function `square`: `RAPPEL_FAULT` asks for it
// PANIC: this is a fault in Rappel; `sh {{.*}}/run.sh` repeats it

// So does a crash, such as one inside MLIR. Standard input is saved too.
// RUN: mkdir %t/piped && TMPDIR=%t/piped RAPPEL_FAULT='abort in import' fails 3 rappel eval - --arg 7 < %s | \
// RUN:   FileCheck %s --check-prefix CRASH
// RUN: sh %t/piped/rappel-fault-*/run.sh | FileCheck %s --check-prefix MENDED
// CRASH: error: internal error in the stage `import`, in the function `square`: it crashed with SIGABRT
// MENDED: result0: i64 = 49

// RUN: for stage in legalize select schedule allocate finalize emit; do TMPDIR=%t RAPPEL_FAULT="panic in $stage" \
// RUN:   fails 3 rappel compile %s --target neon | grep "stage .$stage., in the function .square." || exit; done

func.func @square(%a: i64) -> i64 {
  %square = arith.muli %a, %a : i64
  return %square : i64
}
