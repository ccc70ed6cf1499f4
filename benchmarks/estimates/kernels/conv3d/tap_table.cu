// The host lists each tap's offsets and weight in a table that every thread walks. The sum may lie in the output.
struct Tap {
    int dz, dy, dx;
    float weight;
};

__constant__ Tap taps[27];

__global__ void convolve(const float* input, float* output, int count, int depth, int height, int width) {
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= depth * height * width) return;
    const int z = id / (height * width), y = id / width % height, x = id % width;
    float local;
    float& sum = IN_MEMORY ? output[id] : local;
    sum = 0.0f;
    for (int i = 0; i < count; ++i) {
        const int plane = z + taps[i].dz, row = y + taps[i].dy, col = x + taps[i].dx;
        if (plane >= 0 && plane < depth && row >= 0 && row < height && col >= 0 && col < width) {
            sum += taps[i].weight * input[(plane * height + row) * width + col];
        }
    }
    if (!IN_MEMORY) output[id] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    Tap table[27];
    for (int i = 0; i < 27; ++i) table[i] = {i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1, mask[i]};
    cudaMemcpyToSymbol(taps, table, sizeof(table));
    const int blocks = (depth * height * width + THREADS - 1) / THREADS;
    convolve<<<blocks, THREADS>>>(input, output, 27, depth, height, width);
}
