// Stream compaction. README.md has the statement.

// Write your kernels here.

// Copies the positive elements of x to the start of kept, in any order, and stores how many in *count.
void solve(const int* x, int* kept, int* count, int n) {
    // Launch your kernels.
}
