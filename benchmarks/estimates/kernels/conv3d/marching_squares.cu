// A thread marches a patch of outputs along z. It loads the patch and its rim once a plane, into three sets of sums.
__constant__ float weights[3][3][3];

__global__ void convolve(const float* __restrict__ input, float* __restrict__ output, int depth, int height,
                         int width) {
    const int x0 = (blockIdx.x * blockDim.x + threadIdx.x) * PX;
    const int y0 = (blockIdx.y * blockDim.y + threadIdx.y) * PY;
    if (x0 >= width || y0 >= height) return;
    const int front = blockIdx.z * PLANES;
    const int back = min(front + PLANES, depth);
    float behind[PY][PX] = {}, here[PY][PX] = {};
    for (int z = front - 1; z <= back; ++z) {
        float cells[PY + 2][PX + 2];
#pragma unroll
        for (int j = 0; j < PY + 2; ++j) {
#pragma unroll
            for (int k = 0; k < PX + 2; ++k) {
                const int y = y0 + j - 1, x = x0 + k - 1;
                const bool inside = z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width;
                cells[j][k] = inside ? input[(z * height + y) * width + x] : 0.0f;
            }
        }
#pragma unroll
        for (int j = 0; j < PY; ++j) {
#pragma unroll
            for (int k = 0; k < PX; ++k) {
                float done = behind[j][k], next = here[j][k], ahead = 0.0f;
#pragma unroll
                for (int tap = 0; tap < 9; ++tap) {
                    const float cell = cells[j + tap / 3][k + tap % 3];
                    done += weights[2][tap / 3][tap % 3] * cell;
                    next += weights[1][tap / 3][tap % 3] * cell;
                    ahead += weights[0][tap / 3][tap % 3] * cell;
                }
                if (z > front && y0 + j < height && x0 + k < width)
                    output[((z - 1) * height + y0 + j) * width + x0 + k] = done;
                behind[j][k] = next;
                here[j][k] = ahead;
            }
        }
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width - 1) / (32 * PX) + 1, (height - 1) / (4 * PY) + 1, (depth - 1) / PLANES + 1);
    convolve<<<grid, dim3(32, 4)>>>(input, output, depth, height, width);
}
