__global__ void work(int n, const double* x, int3 t, double gain, double* y, const int* keys, int shift, int* moved) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = gain * (t.x * x[i] + t.y * x[i + 1] + t.z * x[i + 2]);
    if (i < max(1, n / 2)) moved[i] = keys[2 * i] + shift;
}

void solve(int n, const double* x, const int* taps, double gain, double* y, const int* keys, int shift, int* moved) {
    work<<<(n + 255) / 256, 256>>>(n, x, {taps[0], taps[1], taps[2]}, gain, y, keys, shift, moved);
}

int main() { return 9; }
