// Each atomic update at each width, and a counter that threads share.
// RUN: %S/inputs/compare %s %t -O0 -O2
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define UPDATE(name) printf(" %ld", (long)__atomic_fetch_##name(&cell, (operand = operand * 5 - 77), __ATOMIC_ACQ_REL));
#define ALL(T) { \
  static T cell = 100; \
  T operand = 3, guess = 1; \
  UPDATE(add) UPDATE(sub) UPDATE(or) UPDATE(and) UPDATE(xor) UPDATE(nand) UPDATE(min) UPDATE(max) \
  for (int i = 0; i < 2; i++) printf(" %d", __atomic_compare_exchange_n(&cell, &guess, 9, 0, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE)); \
  printf(" %ld %ld\n", (long)guess, (long)__atomic_exchange_n(&cell, 1, __ATOMIC_RELAXED)); \
}

static _Atomic long hits;
static _Atomic double weight;
static const char *_Atomic message = "before";

static void *work(void *unused) {
  for (int i = 0; i < 2000; i++) hits++, weight += 0.5;
  atomic_thread_fence(memory_order_seq_cst);
  return (void *)atomic_exchange(&message, "after");
}

int main(void) {
  ALL(signed char) ALL(unsigned short) ALL(int) ALL(unsigned long)
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) pthread_create(threads + i, 0, work, 0);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
  printf("%ld %g %s\n", hits, weight, message);
}
