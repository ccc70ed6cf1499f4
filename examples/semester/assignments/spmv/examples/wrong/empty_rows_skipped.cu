// Fails with unwritten_output: a row with no entries still has a sum, which is zero.

constexpr int BLOCK = 256;

__global__ void spmv(const int* row_starts, const int* columns, const float* values, const float* x, float* y,
                     int rows) {
    const int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row >= rows) return;
    const int start = row_starts[row];
    const int end = row_starts[row + 1];
    if (start == end) return;
    float sum = 0;
    for (int at = start; at < end; ++at) sum += values[at] * x[columns[at]];
    y[row] = sum;
}

void solve(const int* row_starts, const int* columns, const float* values, const float* x, float* y, int rows, int cols,
           int nonzeros) {
    spmv<<<(rows + BLOCK - 1) / BLOCK, BLOCK>>>(row_starts, columns, values, x, y, rows);
}
