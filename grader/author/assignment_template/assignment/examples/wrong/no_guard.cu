// Fails with out_of_bounds: the spare threads of the last block run past the end.
// `kgrade validate` requires each file in this folder to fail as its first line says, and at the marked line if any.

__global__ void scale_and_add(const float* a, const float* b, float* c, float alpha) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    c[at] = alpha * a[at] + b[at];  // <- here
}

void solve(const float* a, const float* b, float* c, float alpha, int rows, int cols) {
    scale_and_add<<<(rows * cols + 255) / 256, 256>>>(a, b, c, alpha);
}
