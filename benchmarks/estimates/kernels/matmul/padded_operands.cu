// Pads a (transposed) and b with zeros to whole tiles first, so that the product's loop needs no guards.
constexpr int side = 16 * PER;

// Writes to[i][j] for a padded array of the grid's size, from a source with the given steps.
__global__ void pad(const float* from, float* to, int height, int width, int down, int across) {
    const int j = blockIdx.x * 16 + threadIdx.x, i = blockIdx.y * 16 + threadIdx.y;
    to[i * gridDim.x * 16 + j] = i < height && j < width ? from[i * down + j * across] : 0.0f;
}

__global__ void matmul(const float4* a_turned, const float4* b, float* c, int m, int n, int padded_k) {
    __shared__ __align__(16) float a_tile[DEPTH][side];
    __shared__ __align__(16) float b_tile[DEPTH][side];
    constexpr int quads = side / 4;
    const int tx = threadIdx.x, ty = threadIdx.y;
    float sums[PER][PER] = {};
    for (int first = 0; first < padded_k; first += DEPTH) {
        for (int cell = ty * 16 + tx; cell < DEPTH * quads; cell += 256) {
            const int i = cell / quads, quad = cell % quads;
            reinterpret_cast<float4*>(a_tile[i])[quad] =
                a_turned[((first + i) * gridDim.y + blockIdx.y) * quads + quad];
            reinterpret_cast<float4*>(b_tile[i])[quad] = b[((first + i) * gridDim.x + blockIdx.x) * quads + quad];
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < DEPTH; ++i) {
            for (int r = 0; r < PER; ++r) {
                for (int s = 0; s < PER; ++s) sums[r][s] += a_tile[i][ty * PER + r] * b_tile[i][tx * PER + s];
            }
        }
        __syncthreads();
    }
    for (int r = 0; r < PER; ++r) {
        for (int s = 0; s < PER; ++s) {
            const int row = blockIdx.y * side + ty * PER + r, col = blockIdx.x * side + tx * PER + s;
            if (row < m && col < n) c[row * n + col] = sums[r][s];
        }
    }
}

int rounded_up(int size, int step) { return (size + step - 1) / step * step; }

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const int padded_m = rounded_up(m, side), padded_n = rounded_up(n, side), padded_k = rounded_up(k, DEPTH);
    float* a_turned = nullptr;
    float* b_padded = nullptr;
    cudaMalloc(&a_turned, sizeof(float) * padded_k * padded_m);
    cudaMalloc(&b_padded, sizeof(float) * padded_k * padded_n);
    const dim3 block(16, 16);
    pad<<<dim3(padded_m / 16, padded_k / 16), block>>>(a, a_turned, k, m, 1, k);
    pad<<<dim3(padded_n / 16, padded_k / 16), block>>>(b, b_padded, k, n, n, 1);
    matmul<<<dim3(padded_n / side, padded_m / side), block>>>(reinterpret_cast<float4*>(a_turned),
                                                              reinterpret_cast<float4*>(b_padded), c, m, n, padded_k);
    cudaFree(a_turned);
    cudaFree(b_padded);
}
