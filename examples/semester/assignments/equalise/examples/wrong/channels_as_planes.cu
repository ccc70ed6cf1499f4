// Fails with mismatch: the three colours of a pixel lie side by side, and not in three planes.

constexpr int LEVELS = 256;
constexpr int BLOCK = 256;

__device__ unsigned int grey_counts[LEVELS];
__device__ unsigned char new_levels[LEVELS];

__global__ void clear_counts() { grey_counts[threadIdx.x] = 0; }

__global__ void count_greys(const unsigned char* image, int pixels) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at >= pixels) return;
    const int grey = (21 * image[at] + 71 * image[pixels + at] + 7 * image[2 * pixels + at]) / 100;
    atomicAdd(&grey_counts[grey], 1);
}

__global__ void make_table(int pixels) {
    const int level = threadIdx.x;
    float share = 0;  // Of the pixels that are not black, those up to this level.
    for (int other = 1; other <= level; ++other) share += grey_counts[other];
    share /= pixels - grey_counts[0];
    new_levels[level] = 255 * share;
}

__global__ void look_up(const unsigned char* image, unsigned char* result, int bytes) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at < bytes) result[at] = new_levels[image[at]];
}

void solve(const unsigned char* image, unsigned char* result, int height, int width) {
    const int pixels = height * width;
    const int bytes = 3 * pixels;
    clear_counts<<<1, LEVELS>>>();
    count_greys<<<(pixels + BLOCK - 1) / BLOCK, BLOCK>>>(image, pixels);
    make_table<<<1, LEVELS>>>(pixels);
    look_up<<<(bytes + BLOCK - 1) / BLOCK, BLOCK>>>(image, result, bytes);
}
