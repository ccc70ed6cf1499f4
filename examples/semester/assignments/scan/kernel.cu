// Prefix sums. README.md has the statement.

// Write your kernels here.

// y[i] = x[0] + ... + x[i]. Both arrays are in device memory.
void solve(const float* x, float* y, int n) {
    // Launch your kernels.
}
