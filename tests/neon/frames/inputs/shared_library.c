#include <assert.h>

extern int calls;
int outside = 600;
int step(long at);

int scale(int n) { return 2 * n; }

int main(void) {
  assert(step(0) == 6 + 1000 + 600);
  assert(step(1) == 10 + 400000 + 600);
  assert(calls == 42);
}
