// The host code of this lab. Grading uses the staff's copy.
#include "blur.cuh"

__global__ void blur(const float* image, float* blurred, int height, int width);

void launch_blur(const float* image, float* blurred, int height, int width) {
    const dim3 grid((width + TILE - 1) / TILE, (height + TILE - 1) / TILE);
    blur<<<grid, dim3(TILE, TILE)>>>(image, blurred, height, width);
}
