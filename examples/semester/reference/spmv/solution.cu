// A few neighbouring threads share a row, so that they read neighbouring entries. Shuffles add their sums.

constexpr int BLOCK = 256;
constexpr int THREADS_PER_ROW = 8;
constexpr int ROWS_PER_BLOCK = BLOCK / THREADS_PER_ROW;

__global__ void spmv(const int* row_starts, const int* columns, const float* values, const float* x, float* y,
                     int rows) {
    const int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.x / THREADS_PER_ROW;
    const int place = threadIdx.x % THREADS_PER_ROW;
    float sum = 0;
    if (row < rows) {
        const int end = row_starts[row + 1];
        for (int at = row_starts[row] + place; at < end; at += THREADS_PER_ROW) sum += values[at] * x[columns[at]];
    }
    for (int distance = THREADS_PER_ROW / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, distance, THREADS_PER_ROW);
    }
    if (row < rows && place == 0) y[row] = sum;
}

void solve(const int* row_starts, const int* columns, const float* values, const float* x, float* y, int rows, int cols,
           int nonzeros) {
    spmv<<<(rows + ROWS_PER_BLOCK - 1) / ROWS_PER_BLOCK, BLOCK>>>(row_starts, columns, values, x, y, rows);
}
