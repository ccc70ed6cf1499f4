// Sparse matrix-vector product. README.md has the statement.

// Write your kernels here.

// y = A x, where A is rows x cols in CSR form. All arrays are in device memory.
void solve(const int* row_starts, const int* columns, const float* values, const float* x, float* y, int rows, int cols,
           int nonzeros) {
    // Launch your kernels.
}
