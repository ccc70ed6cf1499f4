// Mistake number N is made at n = 100 + N. A comment "N: words" is on the line that its story must blame.
template <int mistake>
__global__ void keep(const int* x, int* kept, int* count, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at >= n || x[at] <= 0) return;
    const int place = atomicAdd(count, 1);
    if constexpr (mistake == 0) kept[place] = x[at];
    if constexpr (mistake == 1) kept[at] = x[at];                // 1: leaves gaps in kept
    if constexpr (mistake == 2) kept[place + 1] = x[at];         // 2: and never kept[0]
    if constexpr (mistake == 3) kept[place] = at + 1000;         // 3: made from the thread's index
    if constexpr (mistake == 4) kept[place] = x[threadIdx.x];    // 4: but keeps x[
}

__global__ void keep_too_many(const int* x, int* kept, int n) {
    int place = 0;
    for (int at = 0; at < n; ++at) {
        if (x[at] > -50) kept[place++] = x[at];  // 5: which is not one of the elements to keep
    }
}

void solve(const int* x, int* kept, int* count, int n) {
    cudaMemset(count, 0, sizeof(int));
    const decltype(&keep<0>) kernels[] = {keep<0>, keep<1>, keep<2>, keep<3>, keep<4>, keep<0>};
    kernels[n - 100]<<<2, 64>>>(x, kept, count, n);
    if (n == 105) keep_too_many<<<1, 1>>>(x, kept, n);
}
