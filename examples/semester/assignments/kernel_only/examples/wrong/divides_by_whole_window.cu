// Fails with mismatch: near an edge, the window holds fewer pixels.

#include "blur.cuh"

__global__ void blur(const float* image, float* blurred, int height, int width) {
    const int row = blockIdx.y * TILE + threadIdx.y;
    const int col = blockIdx.x * TILE + threadIdx.x;
    if (row >= height || col >= width) return;
    float sum = 0;
    const int pixels = (2 * RADIUS + 1) * (2 * RADIUS + 1);
    for (int y = row - RADIUS; y <= row + RADIUS; ++y) {
        for (int x = col - RADIUS; x <= col + RADIUS; ++x) {
            if (y < 0 || y >= height || x < 0 || x >= width) continue;
            sum += image[y * width + x];
        }
    }
    blurred[row * width + col] = sum / pixels;
}
