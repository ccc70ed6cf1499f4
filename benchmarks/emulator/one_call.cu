// Calls `solve` once on the real runtime, for ncu to count. The submission comes in through `-include`.
// usage: one_call SIZE...
#include <cstdlib>

namespace {

float* device_array() {
    constexpr std::size_t bytes = 64 << 20;
    float* array = nullptr;
    cudaMalloc(&array, bytes);
    cudaMemset(array, 0, bytes);
    return array;
}

template <class... Sizes>
void call(void (*function)(const float*, const float*, float*, Sizes...), char** words) {
    static const float host_mask[27] = {};
    const float* second = HOST_MASK ? host_mask : device_array();
    if constexpr (sizeof...(Sizes) == 2) {
        function(device_array(), second, device_array(), std::atoi(words[0]), std::atoi(words[1]));
    } else {
        function(device_array(), second, device_array(), std::atoi(words[0]), std::atoi(words[1]), std::atoi(words[2]));
    }
}

}  // namespace

int main(int, char** argv) {
    call(solve, argv + 1);
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
