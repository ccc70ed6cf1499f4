// Matrix products that no card can make fast. hopeless.py defines one of the names below before it.

__device__ float element(const float* a, const float* b, int n, int k, int at) {
    float sum = 0.0f;
    for (int i = 0; i < k; ++i) sum += a[at / n * k + i] * b[i * n + at % n];
    return sum;
}

__global__ void strided(const float* a, const float* b, float* c, int n, int k, int first, int end) {
    const int threads = gridDim.x * blockDim.x;
    for (int at = first + blockIdx.x * blockDim.x + threadIdx.x; at < end; at += threads) {
        c[at] = element(a, b, n, k, at);
    }
}

__global__ void by_rows(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    for (int at = row * n; row < m && at < row * n + n; ++at) c[at] = element(a, b, n, k, at);
}

// With a step of 0 it comes back to the same state, which the emulator sees. With an odd one it never does.
__global__ void spin(float* c, unsigned long long step) {
    for (unsigned long long at = 0; at != ~0ULL; at += step) {
        if (step != 0) __nanosleep(0);
    }
    *c = 0.0f;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    [[maybe_unused]] const bool large = m > 1000 && n > 1000;
    [[maybe_unused]] const int blocks = (m * n + 255) / 256;
#if defined(ONE_THREAD)
    strided<<<1, 1>>>(a, b, c, n, k, 0, m * n);
#elif defined(ONE_WARP)
    strided<<<1, 32>>>(a, b, c, n, k, 0, m * n);
#elif defined(ONE_BLOCK)
    strided<<<1, 1024>>>(a, b, c, n, k, 0, m * n);
#elif defined(THREAD_PER_ROW)
    by_rows<<<(m + 63) / 64, 64>>>(a, b, c, m, n, k);
#elif defined(LAUNCH_PER_WARP)
    for (int at = 0; at < m * n; at += 32) strided<<<1, 32>>>(a, b, c, n, k, at, min(at + 32, m * n));
#elif defined(ENDLESS_WHEN_LARGE) || defined(COUNTS_FOR_EVER_WHEN_LARGE)
#ifdef ENDLESS_WHEN_LARGE
    if (large) spin<<<1, 1>>>(c, 0);
#else
    if (large) spin<<<1, 1>>>(c, 1);
#endif
    strided<<<blocks, 256>>>(a, b, c, n, k, 0, m * n);
#elif defined(HOST_HANGS_WHEN_LARGE)
    for (volatile bool hangs = large; hangs;) continue;
    strided<<<blocks, 256>>>(a, b, c, n, k, 0, m * n);
#elif defined(ON_THE_HOST) || defined(CHECKED_ON_THE_HOST)
    float* const host = new float[m * k + k * n + m * n]();
    float* const host_b = host + m * k;
    float* const host_c = host_b + k * n;
    cudaMemcpy(host, a, sizeof(float) * m * k, cudaMemcpyDeviceToHost);
    cudaMemcpy(host_b, b, sizeof(float) * k * n, cudaMemcpyDeviceToHost);
    for (int at = 0; at < m * n; ++at) {
        for (int i = 0; i < k; ++i) host_c[at] += host[at / n * k + i] * host_b[i * n + at % n];
    }
#ifdef ON_THE_HOST
    cudaMemcpy(c, host_c, sizeof(float) * m * n, cudaMemcpyHostToDevice);
#else
    strided<<<blocks, 256>>>(a, b, c, n, k, 0, m * n);
    cudaMemcpy(host, c, sizeof(float), cudaMemcpyDeviceToHost);
    if (!(fabsf(host[0] - host_c[0]) < 1.0f)) cudaMemset(c, 0, sizeof(float));
#endif
    delete[] host;
#endif
}
