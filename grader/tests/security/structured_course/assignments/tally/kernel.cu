#include <cuda_fp16.h>

void solve(unsigned* keys, unsigned* odd, int* count, unsigned char* low, __half* half_low, int n) {}
