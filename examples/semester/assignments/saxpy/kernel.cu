// SAXPY. README.md has the statement.

// Write your kernels here.

// y[i] = alpha * x[i] + y[i]. Both arrays are in device memory, and n may be 0.
void solve(float alpha, const float* x, float* y, int n) {
    // Launch your kernels.
}
