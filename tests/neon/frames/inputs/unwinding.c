#include <assert.h>
#include <stdlib.h>
#include <unwind.h>

long dynamic(long n);

static volatile long whole = 1234;
static volatile double fraction = 0.75;

static _Unwind_Reason_Code go_on(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                 struct _Unwind_Exception *exception, struct _Unwind_Context *context, void *data) {
  assert(!(actions & _UA_END_OF_STACK));
  return _URC_NO_REASON;
}

long leave(long *buffer, long n) {
  static struct _Unwind_Exception exception;
  if (n) {
    assert((long)buffer % 256 == 0);
    _Unwind_ForcedUnwind(&exception, go_on, 0);
    abort();
  }
  return buffer[3] = 0;
}

// What `main` keeps in saved registers across its call.
struct kept { long a, b, c; double x; };

static inline void arrive(struct kept *kept) {
  exit(!(kept->a == 1234 && kept->b == 1234 && kept->c == 1234 && kept->x == 0.75));
}

int main(void) {
  struct kept kept __attribute__((cleanup(arrive))) = {whole, whole, whole, fraction};
  dynamic(7);
  abort();
}
