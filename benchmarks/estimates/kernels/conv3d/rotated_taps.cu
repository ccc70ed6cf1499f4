// Neighbouring threads start at STARTS different taps, so their reads of the constant mask and of the input diverge.
__constant__ float weights[27];

__global__ void conv3d(const float* input, float* output, int depth, int height, int width, int side) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x, taps = side * side * side;
    if (at >= depth * height * width) return;
    const int x = at % width, y = at / width % height, z = at / width / height;
    float sum = 0.0f;
    for (int step = 0; step < taps; ++step) {
        const int tap = (step + at % STARTS) % taps;
        const int zi = z + tap / (side * side) - 1, yi = y + tap / side % side - 1, xi = x + tap % side - 1;
        if (zi >= 0 && zi < depth && yi >= 0 && yi < height && xi >= 0 && xi < width)
            sum += weights[tap] * input[(zi * height + yi) * width + xi];
    }
    output[at] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    cudaMemcpyToSymbol(weights, mask, sizeof(weights));
    conv3d<<<(depth * height * width + THREADS - 1) / THREADS, THREADS>>>(input, output, depth, height, width, 3);
}
