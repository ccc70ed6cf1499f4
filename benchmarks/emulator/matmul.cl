// The same kernel as matmul.cu.
kernel void matmul(global const float* a, global const float* b, global float* c, int n) {
    const int col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + col];
    c[row * n + col] = sum;
}
