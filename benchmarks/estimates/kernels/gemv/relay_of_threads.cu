// TEAM threads share a row, and then add their sums to one shared total in turn, with a barrier after each.
__global__ void gemv(const float* a, const float* x, float* y, int rows, int cols) {
    __shared__ float totals[TEAMS];
    const int row = blockIdx.x * TEAMS + threadIdx.y;
    float sum = 0.0f;
    if (row < rows) {
        for (int col = threadIdx.x; col < cols; col += TEAM) sum += a[row * cols + col] * x[col];
    }
    for (int turn = 0; turn < TEAM; ++turn) {
        if (threadIdx.x == turn) totals[threadIdx.y] = turn == 0 ? sum : totals[threadIdx.y] + sum;
        __syncthreads();
    }
    if (threadIdx.x == 0 && row < rows) y[row] = totals[threadIdx.y];
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    gemv<<<(rows + TEAMS - 1) / TEAMS, dim3(TEAM, TEAMS)>>>(a, x, y, rows, cols);
}
