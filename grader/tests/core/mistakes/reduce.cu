// A libwb program. Mistake number N is made at n = 150 + N. A comment "N: words" is on the line that its story must
// blame.
#include <wb.h>

constexpr int BLOCK = 64;

template <int mistake>
__global__ void tree(const float* x, float* totals, int n) {
    __shared__ float sums[BLOCK];
    const int own = threadIdx.x;
    float sum = 0;
    for (int at = blockIdx.x * BLOCK + own; at < n; at += mistake == 2 ? BLOCK : BLOCK * gridDim.x) {
        sum += x[at];  // 2: takes in x[64] twice  // 6: no thread reads x[128]  // 10: but each reads 128
        if constexpr (mistake == 10) sum += at + BLOCK < n ? x[at + BLOCK] : 0;
        if (mistake == 6 || mistake == 10) break;
    }
    sums[own] = sum;
    for (int half = BLOCK / (mistake == 9 ? 4 : 2); half > (mistake == 1 ? 1 : 0); half /= 2) {  // 1: this loop ends too early
        __syncthreads();
        if constexpr (mistake == 3) {
            if (own < half) sums[own] = sums[own + half];  // 3: overwrites
        } else {
            if (own < half) sums[own] += sums[own + half];  // 9: the tree starts too narrow
        }
    }
    if (own == 0) totals[blockIdx.x] = sums[0];  // 7: reaches element 1 of totals
}

__global__ void any_count(const float* x, float* totals, int n) {
    __shared__ float sums[BLOCK];
    float sum = 0;
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < n; at += 2 * blockDim.x) sum += x[at];
    sums[threadIdx.x] = sum;
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];  // 8: takes 3 partial results to 1
    }
    if (threadIdx.x == 0) totals[blockIdx.x] = sums[0];
}

__global__ void by_shuffles(const float* x, float* totals, int n) {
    float sum = 0;
    for (int at = blockIdx.x * 32 + threadIdx.x; at < n; at += 64) sum += x[at];
    for (int step = 8; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);  // 4: leaves out lane 16
    if (threadIdx.x == 0) atomicAdd(totals, sum);
}

__global__ void by_unrolled_shuffles(const float* x, float* totals, int n) {
    float sum = 0;
    for (int at = blockIdx.x * 32 + threadIdx.x; at < n; at += 64) sum += x[at];
    sum += __shfl_down_sync(~0U, sum, 8);
    sum += __shfl_down_sync(~0U, sum, 4);
    sum += __shfl_down_sync(~0U, sum, 2);
    sum += __shfl_down_sync(~0U, sum, 1);  // 11: join only 16, which leaves out lane 16
    if (threadIdx.x == 0) atomicAdd(totals, sum);
}

__global__ void from_the_second(const float* x, float* totals, int n) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x + 1;
    if (at < n) atomicAdd(totals, x[at]);  // 12: no thread reads x[0]. Check where the index starts
}

int main(int argc, char** argv) {
    const wbArg_t args = wbArg_read(argc, argv);
    int n;
    float* values = static_cast<float*>(wbImport(wbArg_getInputFile(args, 0), &n));
    const int mistake = n - 150;
    float* x;
    float* totals;
    cudaMalloc(&x, n * sizeof(float));
    cudaMalloc(&totals, 2 * sizeof(float));
    cudaMemset(totals, 0, 2 * sizeof(float));
    cudaMemcpy(x, values, mistake == 5 ? n : n * sizeof(float), cudaMemcpyHostToDevice);  // 5: moves only 155 of the 620 bytes
    const decltype(&tree<0>) kernels[] = {tree<0>, tree<1>, tree<2>, tree<3>, by_shuffles, tree<0>, tree<6>, tree<0>,
                                          any_count, tree<9>, tree<10>, by_unrolled_shuffles, from_the_second};
    const int threads = mistake == 8 ? 48 : mistake == 12 ? 96 : BLOCK;
    kernels[mistake]<<<2, mistake == 4 || mistake == 11 ? 32 : threads>>>(x, totals, n);
    float both[2] = {};
    cudaMemcpy(both, totals, mistake == 7 ? sizeof(float) : sizeof both, cudaMemcpyDeviceToHost);
    float sum = both[0] + both[1];
    wbSolution(args, &sum, 1);
    cudaFree(x);
    cudaFree(totals);
}
