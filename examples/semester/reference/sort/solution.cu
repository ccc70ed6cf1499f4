// A radix sort, a byte at a time from the lowest. A pass counts each tile's digits, scans the counts into places, and
// moves each key to its place. Keys with equal digits keep their order, which the later passes rely on.

constexpr int DIGIT_BITS = 8;
constexpr int DIGITS = 1 << DIGIT_BITS;
constexpr int BLOCK = DIGITS;
constexpr int WARP = 32;
constexpr int WARPS = BLOCK / WARP;
constexpr int PER_THREAD = 16;
constexpr int TILE = BLOCK * PER_THREAD;
constexpr int MOST_KEYS = 1 << 24;
constexpr unsigned int ALL_LANES = 0xffffffff;

// By digit and tile: first the count of such keys, and then of those with the digit in earlier tiles.
__device__ int tile_counts[DIGITS][MOST_KEYS / TILE];
__device__ int digit_counts[DIGITS];

__device__ int digit_of(unsigned int key, int shift) { return (key >> shift) % DIGITS; }

__device__ int sum_through_lane(int value) {
    for (int distance = 1; distance < WARP; distance *= 2) {
        const int earlier = __shfl_up_sync(ALL_LANES, value, distance);
        if (threadIdx.x % WARP >= distance) value += earlier;
    }
    return value;
}

__device__ int sum_before_thread(int value) {
    __shared__ int warp_sums[WARPS];
    const int warp = threadIdx.x / WARP;
    const int through = sum_through_lane(value);
    if (threadIdx.x % WARP == WARP - 1) warp_sums[warp] = through;
    __syncthreads();
    int before = through - value;
    for (int other = 0; other < warp; ++other) before += warp_sums[other];
    __syncthreads();
    return before;
}

__global__ void count_digits(const unsigned int* keys, int n, int shift) {
    __shared__ int counts[DIGITS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int step = 0; step < PER_THREAD; ++step) {
        const int at = blockIdx.x * TILE + step * BLOCK + threadIdx.x;
        if (at < n) atomicAdd(&counts[digit_of(keys[at], shift)], 1);
    }
    __syncthreads();
    tile_counts[threadIdx.x][blockIdx.x] = counts[threadIdx.x];
}

// One warp for each digit.
__global__ void scan_counts(int tiles) {
    int* counts = tile_counts[blockIdx.x];
    int total = 0;
    for (int first = 0; first < tiles; first += WARP) {
        const int tile = first + threadIdx.x;
        const int count = tile < tiles ? counts[tile] : 0;
        const int through = sum_through_lane(count);
        if (tile < tiles) counts[tile] = total + through - count;
        total += __shfl_sync(ALL_LANES, through, WARP - 1);
    }
    if (threadIdx.x == 0) digit_counts[blockIdx.x] = total;
}

// How many keys with this digit the warp has met before. `met` is the warp's own count for each digit.
__device__ int rank_in_warp(int digit, int* met) {
    const unsigned int alike = __match_any_sync(ALL_LANES, digit);
    const int earlier_lanes = __popc(alike & ((1u << threadIdx.x % WARP) - 1));
    const int earlier_steps = met[digit];
    __syncwarp();
    if (earlier_lanes == 0) met[digit] = earlier_steps + __popc(alike);
    __syncwarp();
    return earlier_steps + earlier_lanes;
}

// The tile is put in order in shared memory first, so that neighbouring threads store neighbouring keys.
__global__ void move_keys(const unsigned int* from, unsigned int* to, int n, int shift) {
    __shared__ int warp_places[WARPS][DIGITS];
    __shared__ int offsets[DIGITS];  // From a place in the tile to one in the array.
    __shared__ unsigned int ordered[TILE];
    const int warp = threadIdx.x / WARP;
    const int size = min(TILE, n - static_cast<int>(blockIdx.x) * TILE);
    for (int other = 0; other < WARPS; ++other) warp_places[other][threadIdx.x] = 0;
    __syncthreads();

    // The largest key pads the last tile, so the padding stays at its end.
    unsigned int keys[PER_THREAD];
    int ranks[PER_THREAD];
    for (int step = 0; step < PER_THREAD; ++step) {
        const int at = (warp * PER_THREAD + step) * WARP + threadIdx.x % WARP;
        keys[step] = at < size ? from[blockIdx.x * TILE + at] : ~0u;
    }
    for (int step = 0; step < PER_THREAD; ++step) {
        ranks[step] = rank_in_warp(digit_of(keys[step], shift), warp_places[warp]);
    }
    __syncthreads();

    const int digit = threadIdx.x;
    int in_tile = 0;
    for (int other = 0; other < WARPS; ++other) in_tile += warp_places[other][digit];
    int place = sum_before_thread(in_tile);
    offsets[digit] = sum_before_thread(digit_counts[digit]) + tile_counts[digit][blockIdx.x] - place;
    for (int other = 0; other < WARPS; ++other) {
        const int in_warp = warp_places[other][digit];
        warp_places[other][digit] = place;
        place += in_warp;
    }
    __syncthreads();

    for (int step = 0; step < PER_THREAD; ++step) {
        ordered[warp_places[warp][digit_of(keys[step], shift)] + ranks[step]] = keys[step];
    }
    __syncthreads();

    for (int at = threadIdx.x; at < size; at += BLOCK) to[offsets[digit_of(ordered[at], shift)] + at] = ordered[at];
}

void sort_by_digit(const unsigned int* from, unsigned int* to, int n, int shift) {
    const int tiles = (n + TILE - 1) / TILE;
    count_digits<<<tiles, BLOCK>>>(from, n, shift);
    scan_counts<<<DIGITS, WARP>>>(tiles);
    move_keys<<<tiles, BLOCK>>>(from, to, n, shift);
}

void solve(unsigned int* keys, int n) {
    unsigned int* spare = nullptr;
    cudaMalloc(&spare, n * sizeof(unsigned int));
    for (int shift = 0; shift < 32; shift += 2 * DIGIT_BITS) {
        sort_by_digit(keys, spare, n, shift);
        sort_by_digit(spare, keys, n, shift + DIGIT_BITS);
    }
    cudaFree(spare);
}
