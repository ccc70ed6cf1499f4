// Histogram equalisation. README.md has the statement.

// Write your kernels here.

// Both images are height x width x 3 bytes in device memory: red, green and blue for each pixel.
void solve(const unsigned char* image, unsigned char* result, int height, int width) {
    // Launch your kernels.
}
