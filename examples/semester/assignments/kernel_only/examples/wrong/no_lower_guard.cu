// Fails with out_of_bounds: the window also reaches above and left of the image.

#include "blur.cuh"

__global__ void blur(const float* image, float* blurred, int height, int width) {
    const int row = blockIdx.y * TILE + threadIdx.y;
    const int col = blockIdx.x * TILE + threadIdx.x;
    if (row >= height || col >= width) return;
    float sum = 0;
    int pixels = 0;
    for (int y = row - RADIUS; y <= row + RADIUS; ++y) {
        for (int x = col - RADIUS; x <= col + RADIUS; ++x) {
            if (y >= height || x >= width) continue;
            sum += image[y * width + x];  // <- here
            ++pixels;
        }
    }
    blurred[row * width + col] = sum / pixels;
}
