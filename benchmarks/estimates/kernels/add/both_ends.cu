// Each thread adds one element from the front of the flat array and its mirror image from the back.
__global__ void add(const float* a, const float* b, float* c, int count) {
    const int front = blockIdx.x * blockDim.x + threadIdx.x, back = count - 1 - front;
    if (front <= back) c[front] = a[front] + b[front];
    if (front < back) c[back] = a[back] + b[back];
}

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const int pairs = (rows * cols + 1) / 2;
    add<<<(pairs + THREADS - 1) / THREADS, THREADS>>>(a, b, c, rows * cols);
}
