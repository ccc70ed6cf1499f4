// Histogram of bytes. README.md has the statement.

// Write your kernels here.

// bins[v] = how many of the n bytes equal v, for v from 0 to 255. Both arrays are in device memory.
void solve(const unsigned char* data, unsigned int* bins, int n) {
    // Launch your kernels.
}
