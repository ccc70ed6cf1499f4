// The shared tile is indexed [x][y][z], so neighbouring lanes are far apart in it. PAD spreads them over the banks.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ REAL tile[34][6 * (TZ + 2) + PAD];
    const int left = blockIdx.x * 32, top = blockIdx.y * 4, front = blockIdx.z * TZ;
    for (int e = threadIdx.y * 32 + threadIdx.x; e < 34 * 6 * (TZ + 2); e += 128) {
        const int cx = e % 34, cy = e / 34 % 6, cz = e / (34 * 6), x = left + cx - 1, y = top + cy - 1,
                  z = front + cz - 1;
        const bool inside = x >= 0 && x < width && y >= 0 && y < height && z >= 0 && z < depth;
        tile[cx][cy * (TZ + 2) + cz] = inside ? input[(z * height + y) * width + x] : 0.0f;
    }
    __syncthreads();
    const int x = left + threadIdx.x, y = top + threadIdx.y;
    if (x >= width || y >= height) return;
    for (int p = 0; p < TZ && front + p < depth; ++p) {
        REAL sum = 0;
        for (int tap = 0; tap < 27; ++tap)
            sum += weights[tap] * tile[threadIdx.x + tap % 3][(threadIdx.y + tap / 3 % 3) * (TZ + 2) + p + tap / 9];
        output[((front + p) * height + y) * width + x] = sum;
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + 31) / 32, (height + 3) / 4, (depth + TZ - 1) / TZ), dim3(32, 4)>>>(input, output, depth,
                                                                                              height, width);
}
