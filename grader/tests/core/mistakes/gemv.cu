// Mistake number N is made at cols = 70 + N. A comment "N: words" is on the line that its story must blame.
template <int mistake>
__global__ void by_warps(const float* a, const float* x, float* y, int length) {
    const int lane = threadIdx.x % 32, row = blockIdx.x * 2 + threadIdx.x / 32;
    float sum = 0;
    if constexpr (mistake == 2) {
        sum = a[row * length + lane] * x[lane];  // 2: each thread reads one element here and no more
    } else {
        for (int at = lane; at < length; at += mistake == 1 ? 64 : 32) {  // 1: the loop steps by 64 elements, but the threads take 32
            sum += a[row * length + at] * x[mistake == 3 ? lane : mistake == 9 ? at * 2 % length : at];  // 3: is the same in two rounds of a loop  // 9: pairs elements otherwise
        }
    }
    for (int distance = mistake == 4 ? 8 : 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);  // 4: join only 16, which leaves out lane 16 and those above it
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

__global__ void pieces_far_apart(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int piece = 0; piece < (length + 7) / 8; piece += 16) {  // 19: `piece += 16` takes `piece` from 0 to 16, but line 94 would read a[0][8] when it is 1
        const int at = piece * 8 + threadIdx.x;
        if (at < length) sum += a[blockIdx.x * length + at] * x[at];
    }
    for (int distance = 4; distance > 0; distance /= 2) sum += __shfl_down_sync(0xff, sum, distance, 8);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

__global__ void too_few_pieces(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int start = 0; start < blockDim.x; start += 8) {  // 20: this loop ends too early
        for (int i = 0; i < 8; ++i) sum += a[threadIdx.x * length + start + i] * x[start + i];
    }
    y[threadIdx.x] = sum;
}

__global__ void starts_afresh(const float* a, const float* x, float* y, int length) {
    float sum;
    for (int start = 0; start < length; start += 8) {
        sum = 0;  // 21: this line starts `sum` afresh in each round of the loop on line 110
        for (int at = start; at < min(start + 8, length); ++at) sum += a[threadIdx.x * length + at] * x[at];
    }
    y[threadIdx.x] = sum;
}

// Here it is right to start afresh.
__global__ void keeps_last_piece(const float* a, const float* x, float* y, int length) {
    float sum = 0, part;
    for (int start = 0; start < length; start += 8) {
        part = 0;
        for (int at = start; at < min(start + 8, length); ++at) part += a[threadIdx.x * length + at] * x[at];  // 22: does not keep it
        sum = part;
    }
    y[threadIdx.x] = sum;
}

__global__ void own_cell_of_tile(const float* a, const float* x, float* y, int length) {
    __shared__ float of_x[128];
    for (int at = threadIdx.x; at < length; at += blockDim.x) of_x[at] = x[at];
    __syncthreads();
    float sum = 0;
    for (int at = 0; at < length; ++at) sum += a[threadIdx.x * length + at] * of_x[threadIdx.x];  // 23: does not move on with the loop over `at`
    y[threadIdx.x] = sum;
}

__global__ void rows_of_first_block(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int at = 0; at < length; ++at) sum += a[threadIdx.x * length + at] * x[at];  // 24: `threadIdx.x` is 0 there, where 3 is needed
    y[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void counts_down(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int at = threadIdx.x; at < length; at += 32) sum += a[blockIdx.x * length + at] * x[at];
    for (int distance = 16; distance > 0; distance -= 4)  // 25: with `distance -= 4`, the rounds of this tree add at distances of 16, 12 and 8
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

__global__ void stores_own_part(const float* a, const float* x, float* y, int length) {
    __shared__ float parts[32];
    float sum = 0;
    for (int at = threadIdx.x; at < length; at += 32) sum += a[blockIdx.x * length + at] * x[at];
    parts[threadIdx.x] = sum;
    for (int half = 16; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    if (threadIdx.x == 0) y[blockIdx.x] = sum;  // 26: stores another value than the finished one
}

__global__ void all_from_the_start(const float* a, const float* x, float* y, int length) {
    const int row = threadIdx.x / 32;
    float sum = 0;
    for (int at = 0; at < length; at += 32) sum += a[row * length + at] * x[at];  // 27: threads that should share the work read the same elements
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void multiplies_up(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int at = 0; at < length; ++at) sum *= a[threadIdx.x * length + at] * x[at];  // 28: no cause
    y[threadIdx.x] = sum;
}

__global__ void index_by_hand(const float* a, const float* x, float* y, int length) {
    float sum = 0;
    for (int start = 0; start < length; start += 9) {
        int next = 0;
        for (int at = start; at < start + 9; ++at) {
            sum += a[threadIdx.x * length + at] * x[next];  // 29: is the same in two rounds of a loop
            ++next;
        }
    }
    y[threadIdx.x] = sum;
}

// The tree is right, though it adds four cells in a round.
template <int mistake>
__global__ void tree_of_fours(const float* a, const float* x, float* y, int length) {
    __shared__ float parts[64];
    float sum = 0;
    for (int at = threadIdx.x; at < length - (mistake == 30); at += 64)  // 30: this loop ends too early
        sum += a[blockIdx.x * length + at] * x[at];
    if (mistake == 31 && threadIdx.x == 0) sum += a[blockIdx.x * length] * x[0];  // 31: and again here
    parts[threadIdx.x] = sum;
    for (int quarter = 16; quarter > 0; quarter /= 4) {
        __syncthreads();
        for (int i = 1; i < 4 && threadIdx.x < quarter; ++i) parts[threadIdx.x] += parts[threadIdx.x + i * quarter];
    }
    if (threadIdx.x == 0) y[blockIdx.x] = parts[0];
}

void solve(const float* a, const float* x, float* y, int rows, int cols) {
    const int mistake = cols - 70;
    const decltype(&through_helper<12>) helped[] = {through_helper<12>, through_helper<13>, through_helper<14>, through_helper<15>};
    if (mistake == 31) return tree_of_fours<31><<<rows, 64>>>(a, x, y, cols);
    if (mistake == 30) return tree_of_fours<30><<<rows, 64>>>(a, x, y, cols);
    if (mistake == 29) return index_by_hand<<<1, rows>>>(a, x, y, cols);
    if (mistake == 28) return multiplies_up<<<1, rows>>>(a, x, y, cols);
    if (mistake == 27) return all_from_the_start<<<1, 32 * rows>>>(a, x, y, cols);
    if (mistake == 26) return stores_own_part<<<rows, 32>>>(a, x, y, cols);
    if (mistake == 25) return counts_down<<<rows, 32>>>(a, x, y, cols);
    if (mistake == 24) return rows_of_first_block<<<2, rows / 2>>>(a, x, y, cols);
    if (mistake == 23) return own_cell_of_tile<<<1, rows>>>(a, x, y, cols);
    if (mistake == 22) return keeps_last_piece<<<1, rows>>>(a, x, y, cols);
    if (mistake == 21) return starts_afresh<<<1, rows>>>(a, x, y, cols);
    if (mistake == 20) return too_few_pieces<<<1, rows>>>(a, x, y, cols);
    if (mistake == 19) return pieces_far_apart<<<rows, 8>>>(a, x, y, cols);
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
