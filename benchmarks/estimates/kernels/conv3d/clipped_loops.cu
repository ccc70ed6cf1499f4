// A thread per output, whose loops are clipped to the volume so that no tap has a guard. threadIdx.x may run along y.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    const int u = blockIdx.x * blockDim.x + threadIdx.x, v = blockIdx.y * blockDim.y + threadIdx.y;
    const int x = X_IS_HEIGHT ? v : u, y = X_IS_HEIGHT ? u : v, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= width || y >= height || z >= depth) return;
    SUM sum = 0;
    for (int i = max(z - 1, 0); i <= min(z + 1, depth - 1); ++i) {
        for (int j = max(y - 1, 0); j <= min(y + 1, height - 1); ++j) {
            for (int k = max(x - 1, 0); k <= min(x + 1, width - 1); ++k) {
                sum += weights[(i - z + 1) * 9 + (j - y + 1) * 3 + k - x + 1] * input[(i * height + j) * width + k];
            }
        }
    }
    output[(z * height + y) * width + x] = static_cast<float>(sum);
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const int across = X_IS_HEIGHT ? height : width, down = X_IS_HEIGHT ? width : height;
    const dim3 grid((across + BX - 1) / BX, (down + BY - 1) / BY, (depth + BZ - 1) / BZ);
    conv3d<<<grid, dim3(BX, BY, BZ)>>>(input, output, depth, height, width);
}
