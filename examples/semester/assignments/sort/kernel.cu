// Sorting. README.md has the statement.

// Write your kernels here.

// Sorts the n keys in place, smallest first. They are in device memory.
void solve(unsigned int* keys, int n) {
    // Launch your kernels.
}
