// Each input of a haloed tile pushes its 27 products into shared sums: by ATOMIC adds, or with a barrier for each tap.
__constant__ float weights[27];

__global__ void __launch_bounds__(256) conv3d(const float* input, float* output, int depth, int height, int width) {
    constexpr int cells = (TX + 2) * (TY + 2) * (TZ + 2);
    __shared__ float sums[TX * TY * TZ];
    const int left = blockIdx.x * TX, top = blockIdx.y * TY, front = blockIdx.z * TZ;
    for (int e = threadIdx.x; e < TX * TY * TZ; e += 256) sums[e] = 0.0f;
    __syncthreads();
    for (int base = 0; base < cells; base += 256) {
        const int e = base + threadIdx.x, cx = e % (TX + 2), cy = e / (TX + 2) % (TY + 2),
                  cz = e / ((TX + 2) * (TY + 2));
        const int x = left + cx - 1, y = top + cy - 1, z = front + cz - 1;
        const bool inside = e < cells && x >= 0 && x < width && y >= 0 && y < height && z >= 0 && z < depth;
        const float value = inside ? input[(z * height + y) * width + x] : 0.0f;
        for (int tap = 0; tap < 27; ++tap) {
            const int ox = cx - tap % 3, oy = cy - tap / 3 % 3, oz = cz - tap / 9;
            if (inside && ox >= 0 && ox < TX && oy >= 0 && oy < TY && oz >= 0 && oz < TZ) {
                float* sum = &sums[(oz * TY + oy) * TX + ox];
                if (ATOMIC) {
                    atomicAdd(sum, weights[tap] * value);
                } else {
                    *sum += weights[tap] * value;
                }
            }
            if (!ATOMIC) __syncthreads();
        }
    }
    __syncthreads();
    for (int e = threadIdx.x; e < TX * TY * TZ; e += 256) {
        const int x = left + e % TX, y = top + e / TX % TY, z = front + e / (TX * TY);
        if (x < width && y < height && z < depth) output[(z * height + y) * width + x] = sums[e];
    }
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<dim3((width + TX - 1) / TX, (height + TY - 1) / TY, (depth + TZ - 1) / TZ), 256>>>(input, output, depth,
                                                                                                height, width);
}
