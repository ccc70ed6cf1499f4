// Mistake number N is made at n = 150 + N. A comment "N: words" is on the line that its story must blame.
constexpr int BLOCK = 64;

template <int mistake>
__global__ void scan_blocks(const float* x, float* y, float* totals, int n) {
    __shared__ float sums[BLOCK];
    const int own = threadIdx.x, at = blockIdx.x * BLOCK + own;
    sums[own] = at < n ? x[at] : 0;
    for (int step = 1; step < (mistake == 3 ? BLOCK / 2 : BLOCK); step *= 2) {  // 3: this loop ends too early
        __syncthreads();
        const float before = own >= step ? sums[own - step] : 0;
        __syncthreads();
        sums[own] += before;
    }
    if (at < n) y[at] = sums[own];
    if (own == BLOCK - 1) totals[blockIdx.x] = sums[mistake == 13 ? 0 : own];  // 13: would be right with element 63
}

template <int mistake>
__global__ void add_totals(float* y, const float* totals, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at >= n) return;
    for (int block = 0; block < blockIdx.x + (mistake == 2 ? 1 : 0); ++block) {
        const float total = totals[block];          // 2: element 0 of totals
        if constexpr (mistake == 6) y[at] = total;  // 6: this store to y[64] overwrites
        if constexpr (mistake != 6) y[at] += total;  // 4: the right values end up in spare
    }
}

__global__ void scan_totals(float* totals, int blocks) {
    for (int block = 1; block < blocks; ++block) totals[block] += totals[block - 1];
}

__global__ void add_own_total(float* y, const float* totals, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at < n && blockIdx.x > 0) y[at] += totals[blockIdx.x];  // 9: reads a partial result one place too late
}

__global__ void add_last_total(float* y, const float* totals, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at < n && blockIdx.x > 0) y[at] += totals[blockIdx.x - 1];  // 10: but not element 0 of that array
}

__global__ void one_pass(const float* from, float* to, int distance, int mistake) {
    const int at = threadIdx.x;
    if (at < distance && mistake == 11) return;  // 11: this pass does not write
    to[at] = from[at] + (at >= distance ? from[at - distance] : 0);
}

void by_passes(const float* x, float* y, int n, int mistake) {
    float* buffers[2];
    for (float*& buffer : buffers) cudaMalloc(&buffer, n * sizeof(float));
    cudaMemcpy(buffers[0], x, n * sizeof(float), cudaMemcpyDeviceToDevice);
    int pass = 0;
    for (int distance = 1; distance < (mistake == 12 ? n / 2 : n); distance *= 2, ++pass)
        one_pass<<<1, n>>>(buffers[pass % 2], buffers[1 - pass % 2], distance, mistake);  // 12: stop too early: after 7 of them
    cudaMemcpy(y, buffers[pass % 2], n * sizeof(float), cudaMemcpyDeviceToDevice);
}

__device__ float scale = 1;
__device__ float carry;
__device__ float roomy[512];

__global__ void leave_carry() { carry = 1; }

__global__ void add_carry(float* y) {
    const float scaled = y[threadIdx.x] * scale;
    y[threadIdx.x] = scaled + carry;  // 7: carry still holds a value from an earlier call
}

__global__ void past_the_copy(float* y) { y[threadIdx.x] = roomy[threadIdx.x + 200]; }  // 8: nothing that is stored comes of x, though y[0] needs x[0]

__global__ void clamped(const float* x, float* y) {
    const int own = threadIdx.x;
    float sum = 0;
    for (int back = 0; back <= max(own, own > 2 ? 8 : 0); ++back)
        sum += x[max(own - back, 0)];  // 15: elements on the edge are read again
    y[own] = sum;
}

__global__ void within_blocks(const float* x, float* y, int n) {
    const int start = blockIdx.x * BLOCK, at = start + threadIdx.x;
    if (at >= n) return;
    float sum = 0;
    for (int from = start; from <= at; ++from) sum += x[from];
    y[at] = sum;  // 16: reaches element 63 of spare  // 18: reaches y[63]
}

__global__ void in_one_block(const float* x, float* y, int first, int factor) {
    __shared__ float sums[256];
    const int own = threadIdx.x;
    sums[own] = x[own];
    for (int step = first; step < 9; step = factor * step + 2 - factor) {  // 19: add at distances of 1, 2 and 3, where each should be twice  // 20: of 2, 4 and 8, where the first should be 1
        __syncthreads();
        const float before = own >= step ? sums[own - step] : 0;
        __syncthreads();
        sums[own] += before;
    }
    y[own] = sums[own];
}

__global__ void totals_before(float* y, const float* totals, int n) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    float before = 0;
    for (int block = 0; block < blockIdx.x; ++block) before += totals[block];
    if (at < n) y[at] += before;  // 21: but nothing takes it on to y[1]
}

// Only the totals are right, and one more of those would be too much.
__global__ void no_sums_within(const float* x, float* y, float* totals, int n) {
    float sum = 0;
    for (int at = blockIdx.x * BLOCK; at < min((blockIdx.x + 1) * BLOCK, n); ++at) {
        y[at] = at == 1 ? x[at] : sum + x[at];
        sum += x[at];
    }
    totals[blockIdx.x] = sum;
}

void solve(const float* x, float* y, int n) {
    const int mistake = n - 150;
    if (mistake == 19 || mistake == 20) return in_one_block<<<1, n>>>(x, y, mistake - 18, mistake - 18);
    if (mistake == 15) return clamped<<<1, n>>>(x, y);
    if (mistake == 17) {
        cudaMemcpy(y, x, n * sizeof(float), cudaMemcpyDeviceToDevice);
        return;
    }
    if (mistake == 18) {
        for (int start = 0; start < n; start += BLOCK) within_blocks<<<1, BLOCK>>>(x + start, y + start, n - start);
        return;
    }
    if (mistake == 11 || mistake == 12) return by_passes(x, y, n, mistake);
    if (mistake == 8) {
        cudaMemcpyToSymbol(roomy, x, n * sizeof(float));
        return past_the_copy<<<1, n>>>(y);
    }
    const int blocks = (n + BLOCK - 1) / BLOCK;
    float* totals;
    float* spare;
    cudaMalloc(&totals, blocks * sizeof(float));
    cudaMalloc(&spare, n * sizeof(float));
    if (mistake == 21) {
        no_sums_within<<<blocks, 1>>>(x, y, totals, n);
        return totals_before<<<blocks, BLOCK>>>(y, totals, n);
    }
    if (mistake == 16) {
        within_blocks<<<blocks, BLOCK>>>(x, spare, n);
        cudaMemcpy(y, spare, n * sizeof(float), cudaMemcpyDeviceToDevice);
        return;
    }
    float* sums = mistake == 4 || mistake == 5 ? spare : y;
    (mistake == 3 ? scan_blocks<3> : mistake == 13 ? scan_blocks<13> : scan_blocks<0>)<<<blocks, BLOCK>>>(x, sums, totals, n);  // 1: no kernel reads totals
    if (mistake == 2) add_totals<2><<<blocks, BLOCK>>>(sums, totals, n);
    if (mistake == 6) add_totals<6><<<blocks, BLOCK>>>(sums, totals, n);
    if (mistake == 10) add_last_total<<<blocks, BLOCK>>>(sums, totals, n);
    if (mistake == 9) scan_totals<<<1, 1>>>(totals, blocks);
    if (mistake == 9) add_own_total<<<blocks, BLOCK>>>(sums, totals, n);
    if (mistake != 1 && mistake != 2 && mistake != 6 && mistake != 9 && mistake != 10)
        add_totals<0><<<blocks, mistake == 14 ? BLOCK / 2 : BLOCK>>>(sums, totals, n);  // 14: blocks start 64 elements apart, but each updates 32
    if (mistake == 5) cudaMemcpy(y, spare, n, cudaMemcpyDeviceToDevice);  // 5: moves only 155 of the 620 bytes of y
    if (mistake == 6) leave_carry<<<1, 1>>>();
    if (mistake == 7) add_carry<<<1, n>>>(y);
    cudaFree(totals);
    cudaFree(spare);
}
