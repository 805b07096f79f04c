// Optimized code does not grow: calls stay calls, blocks share their ends, and a last call is a jump.
// RUN: %S/inputs/compare %s %t -O2
// RUN: rappel compile %t.ll --target neon | FileCheck %s
// RUN: rappel compile %t.ll --target neon --stop-after finalize | rappel eval - --entry is_odd --arg 7 | FileCheck %s --check-prefix ODD
#include <stdio.h>
#define OWN __attribute__((noinline))

// Ten million frames would not fit the stack.
int is_odd(long n);
static int (*volatile odd)(long) = is_odd;
// CHECK-LABEL: "is_even":
// CHECK-NOT: sp
// CHECK: br x
OWN int is_even(long n) {
  if (n == 0) return 1;
  __attribute__((musttail)) return odd(n - 1);
}
// CHECK-LABEL: "is_odd":
// CHECK-NOT: sp
// CHECK: b "is_even"
// ODD: result0: i32 = 1
OWN int is_odd(long n) { return n ? is_even(n - 1) : 0; }

// CHECK-LABEL: "lends":
// CHECK: bl "puts"
OWN int lends(int n) {
  char text[] = {'0' + n, 0};
  return puts(text);
}

// CHECK-LABEL: "exits":
// CHECK: ret
// CHECK-NOT: ret
// CHECK: .cfi_endproc
OWN int exits(int n) {
  if (putchar('a') == n) return 5;
  if (putchar('b') == n) return n + 6;
  if (putchar('c') == n) return 7 * n;
  return putchar('d') + n;
}

// CHECK-LABEL: "big_endian":
// CHECK-NOT: ldrb
// CHECK: rev
// CHECK-NOT: ldrb
// CHECK: .cfi_endproc
OWN unsigned big_endian(const unsigned char *p) { return p[1] << 24 | p[2] << 16 | p[3] << 8 | p[4]; }
OWN unsigned little_endian(const unsigned char *p) { return (p[0] + 256 * p[1]) << 8; }
OWN unsigned with_a_gap(const unsigned char *p) { return p[0] << 8 | p[2]; }
OWN unsigned overwritten(const unsigned char *p, unsigned char *q) {
  unsigned low = p[0];
  *q = 0x77;
  return low | p[1] << 8;
}

// CHECK-LABEL: "next_is_high":
// CHECK-NOT: {{ubfx|uxtb|and }}
// CHECK: .cfi_endproc
OWN int next_is_high(const unsigned char *p, const unsigned char *end, unsigned char *spare) {
  unsigned char byte = 200;
  if (p < end) byte = *p;
  else if (spare) byte = *spare, *spare = 1;
  return byte > 150 ? putchar('+') : 3;
}

int main(int one, char **argv) {
  unsigned char bytes[] = {0x81, 0x92, 0xa3, 0xb4, 0xc5};
  printf("%x %x %x ", big_endian(bytes), little_endian(bytes + one), with_a_gap(bytes));
  printf("%x\n", overwritten(bytes, bytes));
  for (int n = 0; n < 4; n++) printf("%d ", next_is_high(bytes + n, bytes + 2, n % 2 ? bytes + 4 : 0));
  lends(is_even(10000000L * one));
  for (int n = 'a'; n <= 'd'; n++) printf(" %d\n", exits(n * one));
}
