// Matrix-vector product. README.md has the statement.

// Write your kernel here.

// y[rows] = a[rows][cols] times x[cols]. All three are in device memory, and a is row-major.
void solve(const float* a, const float* x, float* y, int rows, int cols) {
    // Choose a grid and a block, and launch your kernel.
}
