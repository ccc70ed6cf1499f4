// Mistake number N is made at n = 33 + N. A comment "N: words" is on the line that its story must blame.
template <int mistake>
__global__ void exchange(unsigned* keys, int n, int first) {
    const int at = 2 * threadIdx.x + first;
    if (at + 1 >= n || (mistake == 2 && at == 15)) return;
    const unsigned left = keys[at], right = keys[at + 1];
    bool swaps = left > right;                                         // 2: no thread ever compares the two  // 15: no thread ever compares the two
    if constexpr (mistake == 3) swaps = left < right;                  // 3: sorted the wrong way round  // 9: though this line compares the two
    if constexpr (mistake == 4) swaps = int(left) > int(right);        // 4: for a signed number
    if constexpr (mistake == 5) swaps = int(left - right) > 0;         // 5: does not fit its 32 bits
    if constexpr (mistake == 15) swaps = swaps != first;
    if (!swaps) return;
    if constexpr (mistake == 14) {  // 14: no cause
        keys[at] ^= right;
        keys[at + 1] ^= keys[at];
        keys[at] ^= keys[at + 1];
        return;
    }
    keys[at] = right;                                // 6: only copy of the value
    keys[at + 1] = mistake == 6 ? keys[at] : left;
}

__global__ void pad(const unsigned* keys, unsigned* padded, int n, int mistake) {
    unsigned key = mistake == 7 ? 0x7fffffffU : ~0U;
    if (threadIdx.x < n) key = keys[threadIdx.x];
    padded[threadIdx.x] = key;  // 7: the number 2147483647, which this line brings in
}

__global__ void bitonic(unsigned* keys, int run, int distance) {
    const int at = threadIdx.x, partner = at ^ distance;
    if (partner < at) return;
    const unsigned low = min(keys[at], keys[partner]), high = max(keys[at], keys[partner]);
    keys[at] = (at & run) == 0 ? low : high;
    keys[partner] = (at & run) == 0 ? high : low;
}

__global__ void merge(const unsigned* from, unsigned* to, int n, int run) {
    const int left = 2 * run * threadIdx.x, middle = min(left + run, n), end = min(left + 2 * run, n);
    if (left >= n) return;
    for (int i = left, j = middle, at = left; at < end; ++at) {
        to[at] = j >= end || (i < middle && from[i] <= from[j]) ? from[i++] : from[j++];
    }
}

__global__ void by_digit(const unsigned* from, unsigned* to, int n, int shift, int mistake) {
    const unsigned digit = from[threadIdx.x] >> shift & 255;
    int place = 0;
    for (int i = 0; i < n; ++i) {
        const unsigned other = from[i] >> shift & 255;
        const bool is_before = mistake == 11 ? i > threadIdx.x : i < threadIdx.x;
        place += other < digit || (other == digit && is_before);
    }
    to[place] = from[threadIdx.x];  // 11: sorted only by the bits from
}

__global__ void by_rank(const unsigned* from, unsigned* to, int n) {
    int place = 0;
    for (int i = 0; i < n; ++i) place += from[i] < from[threadIdx.x];  // 17: where line 59 stores one over the other
    to[place] = from[threadIdx.x];
}

__global__ void through_floats(unsigned* keys) {
    const float key = keys[threadIdx.x];  // 12: rounds a value to a 32-bit float
    keys[threadIdx.x] = key;
}

__global__ void compare_halves(unsigned* keys, int n) {
    const int at = threadIdx.x;
    const bool swaps = keys[at] > keys[at + 32];  // 13: sort runs of 32, but fail to merge them, where the 46 keys
    if (swaps && at > n) keys[at + 32] = atomicExch(&keys[at], keys[at + 32]);
}

__global__ void in_a_tile(unsigned* keys, int n) {
    __shared__ unsigned tile[64];
    const int own = threadIdx.x;
    tile[own] = keys[own];
    __syncthreads();
    if (own % 2 == 0 && own + 1 < n && tile[own] > tile[own + 1]) {
        tile[own] = tile[own + 1];  // 16: only copy of the value
        tile[own + 1] = tile[own];
    }
    __syncthreads();
    keys[own] = tile[own];
}

void solve(unsigned int* keys, int n) {
    const int mistake = n - 33;
    constexpr int most = 64;
    unsigned* spare;
    cudaMalloc(&spare, most * sizeof(unsigned));
    const size_t bytes = n * sizeof(unsigned);
    if (mistake == 12) through_floats<<<1, n>>>(keys);
    if (mistake == 7) {
        pad<<<1, most>>>(keys, spare, n, mistake);
        for (int run = 2; run <= most; run *= 2) {
            for (int distance = run / 2; distance > 0; distance /= 2) bitonic<<<1, most>>>(spare, run, distance);
        }
        cudaMemcpy(keys, spare, bytes, cudaMemcpyDeviceToDevice);
    } else if (mistake == 17) {
        cudaMemcpy(spare, keys, bytes, cudaMemcpyDeviceToDevice);
        by_rank<<<1, n>>>(spare, keys, n);
    } else if (mistake == 16) {
        in_a_tile<<<1, n>>>(keys, n);
    } else if (mistake == 14 || mistake == 15) {
        for (int round = 0; round < n; ++round)
            (mistake == 15 ? exchange<15> : exchange<14>)<<<1, n>>>(keys, n, mistake == 14 && round > 20 ? 0 : round % 2);
    } else if (mistake == 8 || mistake == 13) {
        for (int run = 1; run < n / 2; run *= 2) {
            merge<<<1, most>>>(keys, spare, n, run);  // 8: sorted only within runs of 32
            cudaMemcpy(keys, spare, bytes, cudaMemcpyDeviceToDevice);
        }
    } else if (mistake == 10 || mistake == 11) {
        for (int shift = 0; shift < (mistake == 10 ? 16 : 32); shift += 8) {
            by_digit<<<1, n>>>(keys, spare, n, shift, mistake);  // 10: sorted only by the lowest 16 bits
            cudaMemcpy(keys, spare, bytes, cudaMemcpyDeviceToDevice);
        }
    } else {
        const decltype(&exchange<0>) kernels[] = {exchange<0>, exchange<0>, exchange<2>, exchange<3>,
                                                  exchange<4>, exchange<5>, exchange<6>};
        for (int round = 0; round < (mistake == 1 ? 6 : n); ++round)
            kernels[mistake > 6 ? 0 : mistake]<<<1, n>>>(keys, n, round % 2);  // 1: too few rounds
    }
    if (mistake == 9) exchange<3><<<1, n>>>(keys, n, 0);
    if (mistake == 13) compare_halves<<<1, n - 32>>>(keys, n);
    cudaFree(spare);
}
