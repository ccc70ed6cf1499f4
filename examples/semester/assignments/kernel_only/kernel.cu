// Box blur. README.md has the statement, and launch.cu launches this kernel.
#include "blur.cuh"

__global__ void blur(const float* image, float* blurred, int height, int width) {
    // Find this thread's pixel, and store the mean of the pixels around it.
}
