// A scan as ECE408 teaches it: a tree in each block, the same on the blocks' sums, and a kernel that adds those back.
#include <wb.h>

#define BLOCK_SIZE 512

#define wbCheck(stmt)                                     \
    do {                                                  \
        cudaError_t err = stmt;                           \
        if (err != cudaSuccess) {                         \
            wbLog(ERROR, #stmt, cudaGetErrorString(err)); \
            return -1;                                    \
        }                                                 \
    } while (0)

__global__ void scan(float* input, float* output, float* sums, int len) {
    __shared__ float T[2 * BLOCK_SIZE];
    int t = threadIdx.x;
    int first = 2 * blockIdx.x * BLOCK_SIZE + t;
    int second = first + BLOCK_SIZE;
    T[t] = first < len ? input[first] : 0;
    T[t + BLOCK_SIZE] = second < len ? input[second] : 0;

    for (int stride = 1; stride < 2 * BLOCK_SIZE; stride *= 2) {
        __syncthreads();
        int index = (t + 1) * 2 * stride - 1;
        if (index < 2 * BLOCK_SIZE) T[index] += T[index - stride];
    }
    for (int stride = BLOCK_SIZE / 2; stride > 0; stride /= 2) {
        __syncthreads();
        int index = (t + 1) * 2 * stride - 1;
        if (index + stride < 2 * BLOCK_SIZE) T[index + stride] += T[index];
    }
    __syncthreads();

    if (first < len) output[first] = T[t];
    if (second < len) output[second] = T[t + BLOCK_SIZE];
    if (t == 0) sums[blockIdx.x] = T[2 * BLOCK_SIZE - 1];
}

__global__ void addSums(float* output, float* sums, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0 && i < len) output[i] += sums[blockIdx.x - 1];
}

int scanAll(float* input, float* output, int len) {
    int blocks = ceil(len / (2.0 * BLOCK_SIZE));
    float* sums;
    wbCheck(cudaMalloc((void**)&sums, blocks * sizeof(float)));
    scan<<<blocks, BLOCK_SIZE>>>(input, output, sums, len);
    if (blocks > 1) {
        scanAll(sums, sums, blocks);
        addSums<<<blocks, 2 * BLOCK_SIZE>>>(output, sums, len);
    }
    wbCheck(cudaDeviceSynchronize());
    cudaFree(sums);
    return 0;
}

int main(int argc, char** argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int numElements;
    float* hostInput = (float*)wbImport(wbArg_getInputFile(args, 0), &numElements);
    float* hostOutput = (float*)malloc(numElements * sizeof(float));
    wbLog(TRACE, "There are ", numElements, " elements");

    float *deviceInput, *deviceOutput;
    wbCheck(cudaMalloc((void**)&deviceInput, numElements * sizeof(float)));
    wbCheck(cudaMalloc((void**)&deviceOutput, numElements * sizeof(float)));
    wbCheck(cudaMemset(deviceOutput, 0, numElements * sizeof(float)));
    wbCheck(cudaMemcpy(deviceInput, hostInput, numElements * sizeof(float), cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Scanning");
    scanAll(deviceInput, deviceOutput, numElements);
    wbTime_stop(Compute, "Scanning");

    wbCheck(cudaMemcpy(hostOutput, deviceOutput, numElements * sizeof(float), cudaMemcpyDeviceToHost));
    cudaFree(deviceInput);
    cudaFree(deviceOutput);
    wbSolution(args, hostOutput, numElements);
    free(hostInput);
    free(hostOutput);
    return 0;
}
