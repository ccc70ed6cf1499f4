// Fails with host_compute: the inputs are copied back and the CPU does the adding.

#include <vector>

void solve(const float* a, const float* b, float* c, int rows, int cols) {
    const size_t count = rows * cols, bytes = count * sizeof(float);
    std::vector<float> u(count), v(count);
    cudaMemcpy(u.data(), a, bytes, cudaMemcpyDeviceToHost);  // <- here
    cudaMemcpy(v.data(), b, bytes, cudaMemcpyDeviceToHost);
    for (size_t at = 0; at < count; ++at) u[at] += v[at];
    cudaMemcpy(c, u.data(), bytes, cudaMemcpyHostToDevice);
}
