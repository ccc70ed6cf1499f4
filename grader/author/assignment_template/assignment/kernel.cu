// README.md has the statement.

// Write your kernel here.

void solve(const float* a, const float* b, float* c, float alpha, int rows, int cols) {
    // Choose a grid and a block, and launch your kernel.
}
