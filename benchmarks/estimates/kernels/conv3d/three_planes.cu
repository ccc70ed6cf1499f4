// The textbook's coarsening in z: a thread per cell of a plane with its halo, and three shared planes that move up.
__constant__ float weights[3][3][3];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width) {
    __shared__ float planes[3][BY][BX];
    const int tx = threadIdx.x, ty = threadIdx.y, first = blockIdx.z * RUN;
    const int x = blockIdx.x * (BX - 2) + tx - 1, y = blockIdx.y * (BY - 2) + ty - 1;
    const bool inside = x >= 0 && x < width && y >= 0 && y < height;
    planes[0][ty][tx] = inside && first > 0 ? input[((first - 1) * height + y) * width + x] : 0.0f;
    planes[1][ty][tx] = inside ? input[(first * height + y) * width + x] : 0.0f;
    for (int z = first; z < min(first + RUN, depth); ++z) {
        planes[2][ty][tx] = inside && z + 1 < depth ? input[((z + 1) * height + y) * width + x] : 0.0f;
        __syncthreads();
        if (inside && tx > 0 && tx < BX - 1 && ty > 0 && ty < BY - 1) {
            float sum = 0.0f;
            for (int i = 0; i < 3; ++i) {
                for (int j = 0; j < 3; ++j) {
                    for (int k = 0; k < 3; ++k) sum += weights[i][j][k] * planes[i][ty + j - 1][tx + k - 1];
                }
            }
            output[(z * height + y) * width + x] = sum;
        }
        __syncthreads();
        planes[0][ty][tx] = planes[1][ty][tx];
        planes[1][ty][tx] = planes[2][ty][tx];
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    const dim3 grid((width + BX - 3) / (BX - 2), (height + BY - 3) / (BY - 2), (depth + RUN - 1) / RUN);
    conv3d<<<grid, dim3(BX, BY)>>>(input, output, depth, height, width);
}
