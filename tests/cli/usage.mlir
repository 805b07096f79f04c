// Wrong usage exits with 2, and faulty input with 1.

// RUN: fails 2 rappel compile %s | FileCheck %s --check-prefix NO-TARGET
// NO-TARGET: error: this needs `--target`: one of {{.*}}neon

// RUN: fails 2 rappel compile %s --target noen | FileCheck %s --check-prefix TARGET
// TARGET: error: `noen` is not shipped with Rappel

// RUN: fails 2 rappel compile %s --target core | FileCheck %s --check-prefix DIALECT
// DIALECT: error: `core` describes no target

// RUN: fails 2 rappel compile %s --target neon --stop-after link | FileCheck %s --check-prefix STAGE
// STAGE: possible values: import, simplify, legalize, structure, select, schedule, allocate, finalize, emit

// RUN: fails 2 rappel compile %s --target neon --features=-dotprod,+sve | FileCheck %s --check-prefix FEATURE
// FEATURE: error: there is no feature `sve`; the description has: dotprod

// RUN: fails 2 rappel compile %s --target neon -o %t.exe | FileCheck %s --check-prefix FORM
// FORM: error: cannot write a `.exe` file

// RUN: fails 2 rappel compile %s --target neon --stop-after select -o %t.s | FileCheck %s --check-prefix EARLY
// EARLY: error: `select` leaves MLIR, which is not `.s`

// RUN: fails 2 rappel lower %s --to fixed | FileCheck %s --check-prefix LOWER
// LOWER: error: cannot lower to `fixed`: the loaded dialects are core

// RUN: fails 2 rappel eval %s | FileCheck %s --check-prefix ENTRY
// ENTRY: error: say with `--entry` which function to call: `first`, `second`

// RUN: fails 1 rappel compile %t.mlir --target neon | FileCheck %s --check-prefix MISSING
// MISSING: error: cannot read {{.*}}t.mlir: No such file

func.func @first() { return }
func.func @second() { return }
