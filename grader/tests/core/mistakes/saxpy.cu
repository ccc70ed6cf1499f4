// Mistake number N is made at n = 20 + N. A comment "N: words" is on the line that its story must blame.
__global__ void update(float alpha, const float* x, float* y, int mistake) {
    const int at = threadIdx.x;
    if (mistake == 0) y[at] = alpha * x[at] + y[at];
    if (mistake == 1) y[at] = x[at] + alpha * y[at];   // 1: but the formula is
    if (mistake == 2) y[at] += alpha * x[at] + y[at];  // 2: takes in its own old value twice
}

void solve(float alpha, const float* x, float* y, int n) { update<<<1, n>>>(alpha, x, y, n - 20); }
