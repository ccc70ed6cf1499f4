void solve(const float* a, const float* b, float gain, float* c, int rows, int cols) {
    // Launch your kernel here.
}
