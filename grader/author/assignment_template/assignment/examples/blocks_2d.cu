// A right solution, as a student might write it. `kgrade validate` requires each file in this folder to pass.

__global__ void scale_and_add(const float* a, const float* b, float* c, float alpha, int rows, int cols) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows && col < cols) c[row * cols + col] = alpha * a[row * cols + col] + b[row * cols + col];
}

void solve(const float* a, const float* b, float* c, float alpha, int rows, int cols) {
    scale_and_add<<<dim3((cols + 15) / 16, (rows + 15) / 16), dim3(16, 16)>>>(a, b, c, alpha, rows, cols);
}
