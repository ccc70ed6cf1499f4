// No shared memory and no marching: a thread makes a brick of outputs in y and z, and loads each cell for them once.
__constant__ float weights[3][3][3];

__global__ void conv3d(const float* __restrict__ input, float* __restrict__ output, int depth, int height, int width) {
    const int x = blockIdx.x * BX + threadIdx.x, top = blockIdx.y * TY, first = blockIdx.z * TZ;
    if (x >= width) return;
    float sums[TZ][TY] = {};
#pragma unroll
    for (int cell = 0; cell < (TZ + 2) * (TY + 2) * 3; ++cell) {
        const int i = cell / 3 / (TY + 2), j = cell / 3 % (TY + 2), k = cell % 3;
        const unsigned z = first + i - 1, y = top + j - 1, xk = x + k - 1;
        const float value = z < depth && y < height && xk < width ? input[(z * height + y) * width + xk] : 0.0f;
#pragma unroll
        for (int tap = 0; tap < 9; ++tap) {
            const int p = i - tap / 3, q = j - tap % 3;
            if (p >= 0 && p < TZ && q >= 0 && q < TY) sums[p][q] += weights[tap / 3][tap % 3][k] * value;
        }
    }
    for (int p = 0; p < TZ; ++p) {
        for (int q = 0; q < TY; ++q) {
            if (first + p < depth && top + q < height)
                output[((first + p) * height + top + q) * width + x] = sums[p][q];
        }
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 1) / BX, (height + TY - 1) / TY, (depth + TZ - 1) / TZ);
    conv3d<<<grid, BX>>>(input, output, depth, height, width);
}
