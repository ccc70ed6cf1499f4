// Mistake number N is made at cols = 70 + N. A comment "N: words" is on the line that its story must blame.
template <int mistake>
__global__ void by_warps(const float* a, const float* x, float* y, int length) {
    const int lane = threadIdx.x % 32, row = blockIdx.x * 2 + threadIdx.x / 32;
    float sum = 0;
    if constexpr (mistake == 2) {
        sum = a[row * length + lane] * x[lane];  // 2: each thread reads one element here and no more
    } else {
        for (int at = lane; at < length; at += mistake == 1 ? 64 : 32) {  // 1: the loop steps by 64 elements, but the threads take 32
            sum += a[row * length + at] * x[mistake == 3 ? lane : mistake == 9 ? at * 2 % length : at];  // 3: does not move on with the loop  // 9: do not belong together
        }
    }
    for (int distance = mistake == 4 ? 8 : 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);  // 4: join only 16, which leaves out lane 16
    if constexpr (mistake == 5) {
        atomicAdd(&y[row], __shfl_sync(~0U, sum, 0));  // 5: 32 threads each add one and the same partial sum
    } else {
        if (lane == 0) y[row] = sum;
    }
}

__global__ void two_rows(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int row = 2 * threadIdx.x; row < 2 * threadIdx.x + 2; ++row) {
        for (int at = 0; at < length; ++at) sum += a[row * length + at] * x[at];  // 6: not set back to 0
        y[row] = sum;
    }
}

// Its `rows` is not the assignment's.
__global__ void other_names(const float* a, const float* x, float* y, int cols, int rows) {
    const int own = threadIdx.x;
    float sum = 0;
    for (int at = 0; at < 100; ++at) {
        if (own < cols && at < rows - 1) sum += a[own * rows + at] * x[at];  // 7: `at < rows - 1` is 76 < 76
    }
    y[own] = sum;
}

__global__ void wrong_row(const float* a, const float* x, float* y, int length) {
    const int row = threadIdx.x / 2;
    float sum = 0;
    for (int at = 0; at < length; ++at) sum += a[row * length + at] * x[at];  // 8: line 41 makes `row` from `threadIdx.x / 2`
    y[threadIdx.x] = sum;
}

__global__ void from_before_the_start(const float* a, const float* x, float* y, unsigned length) {
    float sum = 0, count = 0;
    for (unsigned at = blockIdx.x - 1; at < length; ++at) {  // 11: is what -1 becomes in an unsigned type
        if (int(at) >= 0) sum += a[threadIdx.x * length + at] * x[at], count = 1;
    }
    y[threadIdx.x] = sum / count;
}

template <int mistake>
__device__ float across_warp(float part) {
    for (int distance = 16; distance > (mistake == 12 ? 1 : 0); distance /= 2)
        part += __shfl_down_sync(~0U, part, distance);  // 12: at a distance of 1 is missing, so the partial sum of lane 1 is lost  // 13: a helper whose result is not used  // 14: but only that of thread 31 of block 0 goes on
    return part;
}

template <int mistake>
__global__ void through_helper(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int at = threadIdx.x; at < length; at += 32) sum += a[blockIdx.x * length + at] * x[at];  // 15: that thread 1 of block 0 has here, but only that of thread 0
    const float whole = mistake == 15 ? sum : across_warp<mistake>(sum);
    if (threadIdx.x == (mistake == 14 ? 31 : 0)) y[blockIdx.x] = mistake == 13 ? sum : whole;
}

__global__ void stores_each_round(const float* a, const float* x, float* y, int length) {
    const int row = threadIdx.x, count = row == 2 ? 0 : length;
    float sum = 0;
    for (int at = 0; at < count; ++at) {  // 16: y[2] is stored only inside this loop
        sum += a[row * length + at] * x[at];
        y[row] = sum;
    }
}

__global__ void by_lane_number(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int at = threadIdx.x; at < length; at += 32) sum += a[blockIdx.x * length + at] * x[at];
    for (int lane = 16; lane > 0; lane /= 2) sum += __shfl_sync(~0U, sum, lane);  // 17: that thread 3 of block 0 has here
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

__global__ void forgets(float* y) {
    y[threadIdx.x] = 0;  // 18: nothing that is stored comes of a
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    const int mistake = cols - 70;
    const decltype(&through_helper<12>) helped[] = {through_helper<12>, through_helper<13>, through_helper<14>, through_helper<15>};
    if (mistake == 18) return forgets<<<1, rows>>>(y);
    if (mistake == 17) return by_lane_number<<<rows, 32>>>(a, x, y, cols);
    if (mistake == 16) return stores_each_round<<<1, rows>>>(a, x, y, cols);
    if (mistake >= 12) return helped[mistake - 12]<<<rows, 32>>>(a, x, y, cols);
    if (mistake == 11) return from_before_the_start<<<1, rows>>>(a, x, y, cols);
    if (cols < 0) {
        if (rows > 0) return;
    }
    if (cols > 79) return;  // 10: `cols > 79` ends the call before anything is written
    if (mistake == 5) cudaMemset(y, 0, rows * sizeof(float));
    if (mistake == 6) return two_rows<<<1, rows / 2>>>(a, x, y, cols);
    if (mistake == 7) return other_names<<<1, rows>>>(a, x, y, rows, cols);
    if (mistake == 8) return wrong_row<<<1, rows>>>(a, x, y, cols);
    const decltype(&by_warps<0>) kernels[] = {by_warps<0>, by_warps<1>, by_warps<2>, by_warps<3>, by_warps<4>, by_warps<5>};
    (mistake == 9 ? by_warps<9> : kernels[mistake % 6])<<<rows / 2, 64>>>(a, x, y, cols);
}
