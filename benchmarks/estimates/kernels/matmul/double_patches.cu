// A spread-out patch of float64 sums per thread. The tiles hold float32, or values that are widened once.
constexpr int side = 16;

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ CELL a_tile[PER * side][side];
    __shared__ CELL b_tile[side][PER * side];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int top = blockIdx.y * PER * side + ty, left = blockIdx.x * PER * side + tx;
    double sums[PER][PER] = {};
    for (int first = 0; first < k; first += side) {
        for (int p = 0; p < PER; ++p) {
            const int row = top + p * side, col = left + p * side;
            a_tile[p * side + ty][tx] = row < m && first + tx < k ? a[row * k + first + tx] : 0.0f;
            b_tile[ty][p * side + tx] = col < n && first + ty < k ? b[(first + ty) * n + col] : 0.0f;
        }
        __syncthreads();
        for (int i = 0; i < side; ++i) {
            for (int r = 0; r < PER; ++r) {
                const double factor = a_tile[r * side + ty][i];
                for (int s = 0; s < PER; ++s) sums[r][s] += factor * b_tile[i][s * side + tx];
            }
        }
        __syncthreads();
    }
    for (int r = 0; r < PER; ++r) {
        for (int s = 0; s < PER; ++s) {
            const int row = top + r * side, col = left + s * side;
            if (row < m && col < n) c[row * n + col] = static_cast<float>(sums[r][s]);
        }
    }
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const int span = PER * side;
    matmul<<<dim3((n + span - 1) / span, (m + span - 1) / span), dim3(side, side)>>>(a, b, c, m, n, k);
}
