// PASSES launches each add every PASSES-th run of RUN elements, like the teeth of a comb.
__global__ void add(const float* a, const float* b, float* c, int count, int pass) {
    const int t = blockIdx.x * blockDim.x + threadIdx.x;
    const int at = (t / RUN * PASSES + pass) * RUN + t % RUN;
    if (at < count) c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int count = rows * cols, threads = (count + PASSES * RUN - 1) / (PASSES * RUN) * RUN;
    for (int pass = 0; pass < PASSES; ++pass) add<<<(threads + 255) / 256, 256>>>(a, b, c, count, pass);
}
