// Reduction. README.md has the statement.

// Write your kernels here.

// *sum = x[0] + ... + x[n - 1]. Both point to device memory.
void solve(const float* x, float* sum, int n) {
    // Launch your kernels.
}
