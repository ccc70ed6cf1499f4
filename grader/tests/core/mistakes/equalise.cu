// Mistake number N is made at width = 5 + N. A comment "N: words" is on the line that its story must blame.
__device__ unsigned char levels[256];
__device__ int counts[256];

__device__ int grey(int red, int green, int blue) { return (21 * red + 71 * green + 7 * blue) / 100; }

__global__ void count(const unsigned char* image, int pixels, int mistake) {
    const int own = threadIdx.x;
    if (mistake != 8) counts[own] = 0;
    __syncthreads();
    if (own >= pixels) return;
    const int first = mistake == 3 || mistake == 5 ? own : mistake == 4 ? 3 * own + 2 : 3 * own;
    const int step = mistake == 3 ? pixels : mistake == 4 ? -1 : 1;
    const int level = grey(image[first], image[first + step], image[first + 2 * step]);  // 3: as 3 separate planes  // 4: back to front along its last axis  // 5: threads start 1 element apart, but each reads 3
    atomicAdd(&counts[level], 1);  // 8: still holds a value from an earlier call
}

__global__ void stretch(const unsigned char* image, unsigned char* result, int pixels, int mistake) {
    const int own = threadIdx.x;
    int through = 0;
    for (int level = 1; level <= own; ++level) through += counts[level];
    const int all = (mistake == 6 ? 3 * pixels : pixels) - counts[0];
    if (mistake == 2 && own > 0) through -= counts[own];
    if (mistake == 9 && through > 8) through -= own % 8;
    if (mistake == 1) {
        levels[own] = through / all * 255;  // 1: as integers, which gives 0
    } else if (mistake == 10) {
        levels[own] = 255 * int(through * 0.93F) / all;
    } else if (mistake == 11) {
        levels[own] = 255 * through / all + (own > 60 && own < 180 && own % 16 == 7 ? 2 : 0);  // 11: no cause
    } else {
        levels[own] = 255 * through / all;  // 6: on a wrong scale  // 9: no cause
    }
    __syncthreads();
    for (int at = own; at < 3 * pixels; at += 256) {
        const int from = mistake == 7 ? at / 3 * 3 : at;
        result[at] = levels[image[from]];  // 2: reads a partial result one place too early  // 7: looks up the wrong entry
    }
}

void solve(const unsigned char* image, unsigned char* result, int height, int width) {
    count<<<1, 256>>>(image, height * width, width - 5);
    stretch<<<1, 256>>>(image, result, height * width, width - 5);
}
