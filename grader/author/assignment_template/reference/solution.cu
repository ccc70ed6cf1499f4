// The reference: an ordinary submission. Expected values come from it, and students' speed is set against its own.

__global__ void scale_and_add(const float* a, const float* b, float* c, float alpha, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) c[at] = alpha * a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, float alpha, int rows, int cols) {
    const int count = rows * cols;
    scale_and_add<<<(count + 255) / 256, 256>>>(a, b, c, alpha, count);
}
