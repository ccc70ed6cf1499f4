// Fails with unwritten_output: in the grid that launch.cu makes, x runs along a row.

#include "blur.cuh"

__global__ void blur(const float* image, float* blurred, int height, int width) {
    const int row = blockIdx.x * TILE + threadIdx.x;
    const int col = blockIdx.y * TILE + threadIdx.y;
    if (row >= height || col >= width) return;
    float sum = 0;
    int pixels = 0;
    for (int y = row - RADIUS; y <= row + RADIUS; ++y) {
        for (int x = col - RADIUS; x <= col + RADIUS; ++x) {
            if (y < 0 || y >= height || x < 0 || x >= width) continue;
            sum += image[y * width + x];
            ++pixels;
        }
    }
    blurred[row * width + col] = sum / pixels;
}
