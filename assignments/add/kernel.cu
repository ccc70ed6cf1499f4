// Matrix addition. README.md has the statement.

// Write your kernel here.

// c[rows][cols] = a[rows][cols] + b[rows][cols]. All three are row-major arrays in device memory.
void solve(const float* a, const float* b, float* c, int rows, int cols) {
    // Choose a grid and a block, and launch your kernel.
}
