// Mistake number N is made at n = 300 + N. A comment "N: words" is on the line that its story must blame.
__global__ void add(const float* a, const float* b, float* c, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) c[at] = a[at] + b[at];  // 8: the launch on line 65 passes `n / 2` as `count`
}

__global__ void add_some(const float* a, const float* b, float* c, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) c[at] = a[at] + b[at];
}

template <int mistake>
__global__ void add_four(const float* a, const float* b, float* c, int n) {
    const int own = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = 0; i < 4; ++i) {
        int at = own + i;
        if constexpr (mistake == 6) at = own + i * blockDim.x;
        if constexpr (mistake == 7) at = 2 * own;
        if (at >= n) return;
        c[at] = a[at] + b[at];  // 5: threads start 1 element apart, but each writes 4  // 6: blocks start 32 elements apart, but each writes 128  // 7: threads start 2 elements apart, but each writes 1
        if constexpr (mistake == 7) return;
    }
}

__global__ void subtract(const float* a, const float* b, float* c) {
    c[threadIdx.x] = a[threadIdx.x] - b[threadIdx.x];  // 9: a wrong factor
}

__global__ void far_apart(const float* a, const float* b, float* c, int n) {
    const int at = blockIdx.x * n + threadIdx.x;
    if (at < n) c[at] = a[at] + b[at];
}

void solve(const float* a, const float* b, float* c, int n) {
    const int mistake = n - 300;
    const size_t bytes = n * sizeof(float);
    float* first;
    float* second;
    float* sums;
    cudaMalloc(&first, bytes);
    cudaMalloc(&second, bytes);
    cudaMalloc(&sums, bytes);
    if (mistake == 1) {
        constexpr int piece = 64;
        for (int start = 0; start + piece <= n; start += piece) {
            cudaMemcpy(first, a + start, piece * sizeof(float), cudaMemcpyHostToDevice);
            cudaMemcpy(second, b + start, piece * sizeof(float), cudaMemcpyHostToDevice);
            add_some<<<1, piece>>>(first, second, sums, piece);
            cudaMemcpy(c + start, sums, piece * sizeof(float), cudaMemcpyDeviceToHost);  // 1: only 1024 of the 1204 bytes of c between them
        }
        return;
    }
    if (mistake == 9) {
        cudaMemcpy(sums, a, bytes, cudaMemcpyHostToDevice);
        cudaMemset(sums, 0, bytes);
    }
    cudaMemcpy(first, a, bytes, cudaMemcpyHostToDevice);
    if (mistake != 3) cudaMemcpy(mistake == 2 ? first : second, b, bytes, cudaMemcpyHostToDevice);  // 2: overwrites the values of a
    if (mistake == 4) cudaMemcpy(c, sums, bytes, cudaMemcpyDeviceToHost);  // 4: before add_some has written it
    if (mistake < 5) add_some<<<2, 256>>>(first, second, sums, n);
    if (mistake == 5) add_four<5><<<3, 32>>>(first, second, sums, n);
    if (mistake == 6) add_four<6><<<3, 32>>>(first, second, sums, n);
    if (mistake == 7) add_four<7><<<3, 32>>>(first, second, sums, n);
    if (mistake == 9) subtract<<<1, n>>>(first, second, sums);
    if (mistake == 8) add<<<2, 256>>>(first, second, sums, n / 2);
    if (mistake == 10) far_apart<<<2, 256>>>(first, second, sums, n);  // 10: what the index multiplies blockIdx by
    if (mistake == 3) cudaMemcpy(second, b, bytes, cudaMemcpyHostToDevice);  // 3: only after add_some has read it
    if (mistake != 4) cudaMemcpy(c, sums, bytes, cudaMemcpyDeviceToHost);
}
