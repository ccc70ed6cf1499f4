// Vector addition, with the copies. README.md has the statement.

// Write your kernel here.

// c[i] = a[i] + b[i]. All three arrays are in host memory.
void solve(const float* a, const float* b, float* c, int n) {
    // Allocate, copy in, launch, copy back and free.
}
