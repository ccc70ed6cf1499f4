// Mistake number N is made at n = 600 + N. A comment "N: words" is on the line that its story must blame.
template <int mistake>
__global__ void count(const unsigned char* data, unsigned* bins, int n) {
    __shared__ unsigned own_bins[256];
    for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) own_bins[bin] = 0;
    __syncthreads();
    const int stride = mistake == 2 ? blockDim.x : blockDim.x * gridDim.x;
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < n; at += stride) {
        const unsigned char value = data[at];  // 1: no thread reads data[5  // 2: twice
        if constexpr (mistake == 3) {
            if (value > 100) continue;  // 3: this test keeps
        }
        if constexpr (mistake == 5) {
            const unsigned char doubled = 2 * value;  // 5: which is then kept in only 8 bits
            atomicAdd(&own_bins[doubled / 2], 1);
            continue;
        }
        atomicAdd(&own_bins[value], 1);
        if (mistake == 1) break;
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], mistake == 7 ? 1 : own_bins[threadIdx.x]);  // 6: reads only the first 128 elements of __shared__ own_bins  // 7: whatever the input holds
}

__global__ void merges_one_bin(const unsigned char* data, unsigned* bins, int n) {
    __shared__ unsigned own_bins[256];
    own_bins[threadIdx.x] = 0;
    __syncthreads();
    for (int at = threadIdx.x; at < n; at += 256) atomicAdd(&own_bins[data[at]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own_bins[7]);  // 8: it takes element 7 of __shared__ own_bins
}

__global__ void tail_in_each_block(const unsigned char* data, unsigned* bins, int n) {
    const int own = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&bins[data[own]], 1);
    if (threadIdx.x == 0) {
        for (int at = 512; at < n; ++at) atomicAdd(&bins[data[at]], 1);  // 9: neither the test `threadIdx.x == 0` on line
    }
}

__global__ void adds_values(const unsigned char* data, unsigned* bins) {
    atomicAdd(&bins[data[threadIdx.x]], data[threadIdx.x]);  // 10: is worked out as data[
}

__global__ void adds_values_by_place(const unsigned char* data, unsigned* bins) {
    atomicAdd(&bins[threadIdx.x % 256], data[threadIdx.x]);  // 11: its value picks the bin
}

void solve(const unsigned char* data, unsigned int* bins, int n) {
    const int mistake = n - 600;
    cudaMemset(bins, mistake == 4 ? 1 : 0, 256 * sizeof(unsigned));  // 4: is added to them
    if (mistake == 11) return adds_values_by_place<<<1, n>>>(data, bins);
    if (mistake == 10) return adds_values<<<1, n>>>(data, bins);
    if (mistake == 8) return merges_one_bin<<<1, 256>>>(data, bins, n);
    if (mistake == 9) return tail_in_each_block<<<2, 256>>>(data, bins, n);
    const decltype(&count<0>) kernels[] = {count<0>, count<1>, count<2>, count<3>, count<0>, count<5>, count<0>, count<7>};
    kernels[mistake]<<<2, mistake == 6 ? 128 : 256>>>(data, bins, n);
}
