// The baseline for kgrade bench and kgrade sweep: a copy, which moves the least data that any convolution must.
void solve(const float* input, const float* /*mask*/, float* output, int depth, int height, int width) {
    cudaMemcpyAsync(output, input, sizeof(float) * depth * height * width, cudaMemcpyDeviceToDevice);
}
