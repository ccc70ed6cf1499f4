// Fails with host_pointer: the CPU reads arrays that are in device memory.

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    for (int at = 0; at < rows * cols; ++at) c[at] = a[at] + b[at];
}
