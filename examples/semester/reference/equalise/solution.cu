// Count the grey levels in shared memory, scan the counts into a table, and look up each byte. Bytes move as words.

constexpr int LEVELS = 256;
constexpr int BLOCK = LEVELS;
constexpr int MOST_BLOCKS = 1024;

__device__ unsigned int grey_counts[LEVELS];
__device__ unsigned char new_levels[LEVELS];

__device__ int grey(int red, int green, int blue) { return (21 * red + 71 * green + 7 * blue) / 100; }

__global__ void clear_counts() { grey_counts[threadIdx.x] = 0; }

__global__ void count_greys(const unsigned char* image, int pixels) {
    __shared__ unsigned int counts[LEVELS];
    counts[threadIdx.x] = 0;
    __syncthreads();

    // Four pixels fill three words.
    const int thread = blockIdx.x * BLOCK + threadIdx.x;
    const int fours = pixels / 4;
    for (int at = thread; at < fours; at += gridDim.x * BLOCK) {
        const uchar4* words = reinterpret_cast<const uchar4*>(image) + 3 * at;
        const uchar4 first = words[0];
        const uchar4 second = words[1];
        const uchar4 third = words[2];
        atomicAdd(&counts[grey(first.x, first.y, first.z)], 1);
        atomicAdd(&counts[grey(first.w, second.x, second.y)], 1);
        atomicAdd(&counts[grey(second.z, second.w, third.x)], 1);
        atomicAdd(&counts[grey(third.y, third.z, third.w)], 1);
    }
    if (thread < pixels % 4) {
        const unsigned char* pixel = image + 3 * (4 * fours + thread);
        atomicAdd(&counts[grey(pixel[0], pixel[1], pixel[2])], 1);
    }
    __syncthreads();

    if (counts[threadIdx.x] > 0) atomicAdd(&grey_counts[threadIdx.x], counts[threadIdx.x]);
}

__global__ void make_table(int pixels) {
    __shared__ unsigned int through[LEVELS];
    const int level = threadIdx.x;
    through[level] = grey_counts[level];
    for (int distance = 1; distance < LEVELS; distance *= 2) {
        __syncthreads();
        const unsigned int earlier = level >= distance ? through[level - distance] : 0;
        __syncthreads();
        through[level] += earlier;
    }
    const unsigned int black = grey_counts[0];
    new_levels[level] = 255ull * (through[level] - black) / (pixels - black);
}

__global__ void look_up(const unsigned char* image, unsigned char* result, int bytes) {
    __shared__ unsigned char table[LEVELS];
    table[threadIdx.x] = new_levels[threadIdx.x];
    __syncthreads();

    const int thread = blockIdx.x * BLOCK + threadIdx.x;
    const int words = bytes / 4;
#pragma unroll 4
    for (int at = thread; at < words; at += gridDim.x * BLOCK) {
        const uchar4 word = reinterpret_cast<const uchar4*>(image)[at];
        reinterpret_cast<uchar4*>(result)[at] = {table[word.x], table[word.y], table[word.z], table[word.w]};
    }
    if (thread < bytes % 4) result[4 * words + thread] = table[image[4 * words + thread]];
}

void solve(const unsigned char* image, unsigned char* result, int height, int width) {
    const int pixels = height * width;
    const int blocks = min(MOST_BLOCKS, (pixels + 4 * BLOCK - 1) / (4 * BLOCK));
    clear_counts<<<1, LEVELS>>>();
    count_greys<<<blocks, BLOCK>>>(image, pixels);
    make_table<<<1, LEVELS>>>(pixels);
    look_up<<<blocks, BLOCK>>>(image, result, 3 * pixels);
}
