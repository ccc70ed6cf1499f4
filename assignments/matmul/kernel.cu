// Matrix product. README.md has the statement.

// Write your kernel here.

// c[m][n] = a[m][k] times b[k][n]. All three are row-major arrays in device memory.
void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    // Choose a grid and a block, and launch your kernel.
}
