// Mistake number N is made at width = 5 + N. A comment "N: words" is on the line that its story must blame.
__device__ unsigned char levels[256];

__global__ void stretch(const unsigned char* image, unsigned char* result, int pixels, int mistake) {
    __shared__ int counts[256];
    const int own = threadIdx.x;
    counts[own] = 0;
    __syncthreads();
    if (own < pixels) atomicAdd(&counts[(21 * image[3 * own] + 71 * image[3 * own + 1] + 7 * image[3 * own + 2]) / 100], 1);
    __syncthreads();
    int through = 0;
    for (int level = 1; level <= own; ++level) through += counts[level];
    const int all = pixels - counts[0];
    if (mistake == 1) {
        levels[own] = through / all * 255;  // 1: as integers, which gives 0
    } else {
        levels[own] = 255 * (through - (mistake == 2 && own > 0 ? counts[own] : 0)) / all;
    }
    __syncthreads();
    if (own < 3 * pixels) result[own] = levels[image[own]];  // 2: reads a partial result one place too early
}

void solve(const unsigned char* image, unsigned char* result, int height, int width) {
    stretch<<<1, 256>>>(image, result, height * width, width - 5);
}
