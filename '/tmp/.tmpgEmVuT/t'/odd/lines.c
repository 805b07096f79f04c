int table[4] = {1, 2, 3, 4};
int first(int at) { return table[at]; }
int second(int a, int b) { return a > b ? first(a) : b * b; }
int third(int *p, int n) { return n ? third(p + 1, n - 1) * *p : 1; }
