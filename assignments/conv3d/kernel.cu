// 3-D convolution. README.md has the statement.

// Write your kernel here.

// input and output are [depth][height][width] arrays in device memory.
// mask is a [3][3][3] array in HOST memory: copy it to the device before a kernel reads it.
void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    // Copy the mask, choose a grid and a block, and launch your kernel.
}
