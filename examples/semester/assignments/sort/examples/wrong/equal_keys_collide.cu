// Fails with uninitialized: two equal keys get the same place, and leave the next one unset.

#include <utility>

constexpr int BLOCK = 256;

using Key = unsigned int;

// How many keys of the run go before `key`.
__device__ int keys_before(const unsigned int* run, int length, Key key) {
    int low = 0;
    int high = length;
    while (low < high) {
        const int middle = (low + high) / 2;
        const Key other = run[middle];
        if (other < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

__global__ void merge_runs(const unsigned int* from, unsigned int* to, int n, int length) {
    const int at = blockIdx.x * BLOCK + threadIdx.x;
    if (at >= n) return;
    const int left = at - at % (2 * length);
    const int right = min(left + length, n);
    const int end = min(right + length, n);
    if (at < right) {
        to[at + keys_before(from + right, end - right, from[at])] = from[at];
    } else {
        to[at - length + keys_before(from + left, length, from[at])] = from[at];
    }
}

void solve(unsigned int* keys, int n) {
    unsigned int* spare = nullptr;
    cudaMalloc(&spare, n * sizeof(unsigned int));
    unsigned int* from = keys;
    unsigned int* to = spare;
    for (int length = 1; length < n; length *= 2) {
        merge_runs<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(from, to, n, length);
        std::swap(from, to);
    }
    if (from != keys) cudaMemcpy(keys, from, n * sizeof(unsigned int), cudaMemcpyDeviceToDevice);
    cudaFree(spare);
}
