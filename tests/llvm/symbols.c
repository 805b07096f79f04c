// Linkage, sections, thread-locals, constructors, and initial values that hold addresses.
// RUN: %S/inputs/compare %s %t -O0
// RUN: llvm-readelf --symbols %t.o | FileCheck %s
// RUN: rappel compile %t.ll --target neon -o %t.s
// RUN: rappel compile %t.ll --target neon --stop-after legalize | mlir-opt --allow-unregistered-dialect \
// RUN:   | rappel compile - | diff %t.s -
// RUN: FLAGS=-fPIC %S/inputs/compare %s %t -O1
// RUN: aarch64-linux-gnu-gcc -shared %t.o -o %t.so

// CHECK-DAG: OBJECT WEAK   DEFAULT   {{[0-9]+}} replaceable
// CHECK-DAG: NOTYPE WEAK   DEFAULT   UND absent
// CHECK-DAG: OBJECT GLOBAL HIDDEN    {{[0-9]+}} unseen
// CHECK-DAG: FUNC   GLOBAL PROTECTED {{[0-9]+}} guarded
// CHECK-DAG: OBJECT GLOBAL DEFAULT   COM merged
// CHECK-DAG: TLS    GLOBAL DEFAULT   {{[0-9]+}} counter
// CHECK-DAG: FUNC   LOCAL  DEFAULT   {{[0-9]+}} kept
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

__attribute__((weak)) int replaceable = 4;
__attribute__((weak)) int absent(void);
__attribute__((visibility("hidden"))) int unseen = 5;
__attribute__((common)) long merged[3];
_Thread_local int counter = 7;
static _Thread_local long blank[4];

__attribute__((visibility("protected"), aligned(64))) int guarded(int x) { return x + unseen; }
int other_name(int) __attribute__((alias("guarded")));
__attribute__((used)) static int kept(int x) { return 3 * x; }
__attribute__((section("own_code"), noinline)) static int placed(int x) { return kept(x) + 1; }
static int only_in_a_table(int x) { return x - 1; }

__attribute__((section("entries"), used)) static const int first_entry = 11, second_entry = 31;
extern const int __start_entries[], __stop_entries[];

static struct Node {
  char tag;
  const struct Node *next;
  const char *name;
  short pair[3];
  int (*step)(int);
  double weight;
} nodes[300] = {{'a', nodes + 2, "first" + 1, {1, -2, 3}, only_in_a_table, 0.5}, [2] = {'c', nodes, "third", {4}, guarded, -0.0}};
const struct __attribute__((packed)) { char before; long *inside; unsigned low : 3, high : 17; } odd = {1, merged + 1, 5, 70000};

__attribute__((constructor(200))) static void second(void) { puts("second"); }
__attribute__((constructor(101))) static void first(void) { puts("first"); }
__attribute__((constructor)) static void third(void) { puts("third"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

static void *count(void *by) {
  counter += (intptr_t)by;
  blank[counter & 3] += counter;
  printf("%d %ld %ld\n", counter, blank[0], blank[1]);
  return 0;
}

// clang makes a table of relative addresses of this.
__attribute__((noinline)) const char *word(int n) {
  switch (n) {
  case 0: return "zero";
  case 1: return "one";
  case 2: return "two";
  case 3: return "three";
  default: return "many";
  }
}

int main(int argc, char **argv) {
  pthread_t thread;
  count((void *)1);
  pthread_create(&thread, 0, count, (void *)2);
  pthread_join(thread, 0);
  count((void *)4);
  const struct Node *node = nodes + argc - 1;
  for (int i = 0; i < 3; i++, node = node->next)
    printf("%c %s %d %d %g %s\n", node->tag, node->name, node->pair[1], node->step(i), node->weight, word(2 * i + argc));
  merged[1] = 9;
  printf("%d %d %d %d %d\n", replaceable, absent ? absent() : -1, other_name(1), placed(argc), (int)((uintptr_t)guarded % 64));
  printf("%ld %d %d %d\n", *odd.inside, odd.low, odd.high, only_in_a_table(argc));
  printf("%d %d\n", (int)(__stop_entries - __start_entries), __start_entries[0] + __start_entries[1]);
}
