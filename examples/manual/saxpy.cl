kernel void saxpy(float alpha, global const float *x, global float *y) {
  size_t id = get_global_id(0);
  y[id] += alpha * x[id];
}
