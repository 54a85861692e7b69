/* A chain of multiplies and adds, fused or not, whose time tells whether fma() is emulated. */
#pragma OPENCL FP_CONTRACT OFF

kernel void
run (global float *result, float factor, int is_fused)
{
  const int rounds = 60000; /* below llvmpipe's limit on a work-item's loops */
  float x = factor;

  if (is_fused) {
    for (int i = 0; i < rounds; i++)
      x = fma (fma (x, factor, factor), factor, factor);
  } else {
    for (int i = 0; i < rounds; i++)
      x = (x * factor + factor) * factor + factor;
  }
  *result = x;
}
