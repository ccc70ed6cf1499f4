// Histogram equalisation as ECE408 teaches it: the image comes and goes as floats, and each step has a kernel.
#include <wb.h>

#define HISTOGRAM_LENGTH 256
#define BLOCK_SIZE 256

__global__ void toBytes(float* input, unsigned char* output, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) output[i] = (unsigned char)(255 * input[i]);
}

__global__ void toGrey(unsigned char* rgb, unsigned char* grey, int pixels) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < pixels) grey[i] = (unsigned char)(0.21 * rgb[3 * i] + 0.71 * rgb[3 * i + 1] + 0.07 * rgb[3 * i + 2]);
}

__global__ void count(unsigned char* grey, unsigned int* histogram, int pixels) {
    __shared__ unsigned int own[HISTOGRAM_LENGTH];
    own[threadIdx.x] = 0;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < pixels) atomicAdd(&own[grey[i]], 1);
    __syncthreads();
    atomicAdd(&histogram[threadIdx.x], own[threadIdx.x]);
}

__global__ void accumulate(unsigned int* histogram, float* cdf, int pixels) {
    __shared__ float T[HISTOGRAM_LENGTH];
    int t = threadIdx.x;
    T[t] = histogram[t];
    for (int stride = 1; stride < HISTOGRAM_LENGTH; stride *= 2) {
        __syncthreads();
        float earlier = t >= stride ? T[t - stride] : 0;
        __syncthreads();
        T[t] += earlier;
    }
    cdf[t] = T[t] / pixels;
}

__global__ void correct(unsigned char* image, float* cdf, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) image[i] = min(max(255 * (cdf[image[i]] - cdf[0]) / (1.0 - cdf[0]), 0.0), 255.0);
}

__global__ void toFloats(unsigned char* input, float* output, int len) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) output[i] = (float)(input[i] / 255.0);
}

int main(int argc, char** argv) {
    wbArg_t args = wbArg_read(argc, argv);
    const char* inputImageFile = wbArg_getInputFile(args, 0);
    wbImage_t inputImage = wbImport(inputImageFile);
    int imageWidth = wbImage_getWidth(inputImage);
    int imageHeight = wbImage_getHeight(inputImage);
    int imageChannels = wbImage_getChannels(inputImage);
    wbImage_t outputImage = wbImage_new(imageWidth, imageHeight, imageChannels);
    int pixels = imageWidth * imageHeight;
    int len = pixels * imageChannels;

    float *deviceInput, *deviceOutput, *deviceCdf;
    unsigned char *deviceBytes, *deviceGrey;
    unsigned int* deviceHistogram;
    cudaMalloc((void**)&deviceInput, len * sizeof(float));
    cudaMalloc((void**)&deviceOutput, len * sizeof(float));
    cudaMalloc((void**)&deviceBytes, len);
    cudaMalloc((void**)&deviceGrey, pixels);
    cudaMalloc((void**)&deviceHistogram, HISTOGRAM_LENGTH * sizeof(unsigned int));
    cudaMalloc((void**)&deviceCdf, HISTOGRAM_LENGTH * sizeof(float));
    cudaMemset(deviceHistogram, 0, HISTOGRAM_LENGTH * sizeof(unsigned int));
    cudaMemcpy(deviceInput, wbImage_getData(inputImage), len * sizeof(float), cudaMemcpyHostToDevice);

    int sampleBlocks = (len - 1) / BLOCK_SIZE + 1;
    int pixelBlocks = (pixels - 1) / BLOCK_SIZE + 1;
    toBytes<<<sampleBlocks, BLOCK_SIZE>>>(deviceInput, deviceBytes, len);
    toGrey<<<pixelBlocks, BLOCK_SIZE>>>(deviceBytes, deviceGrey, pixels);
    count<<<pixelBlocks, HISTOGRAM_LENGTH>>>(deviceGrey, deviceHistogram, pixels);
    accumulate<<<1, HISTOGRAM_LENGTH>>>(deviceHistogram, deviceCdf, pixels);
    correct<<<sampleBlocks, BLOCK_SIZE>>>(deviceBytes, deviceCdf, len);
    toFloats<<<sampleBlocks, BLOCK_SIZE>>>(deviceBytes, deviceOutput, len);
    cudaDeviceSynchronize();

    cudaMemcpy(wbImage_getData(outputImage), deviceOutput, len * sizeof(float), cudaMemcpyDeviceToHost);
    wbSolution(args, outputImage);

    cudaFree(deviceInput);
    cudaFree(deviceOutput);
    cudaFree(deviceBytes);
    cudaFree(deviceGrey);
    cudaFree(deviceHistogram);
    cudaFree(deviceCdf);
    wbImage_delete(inputImage);
    wbImage_delete(outputImage);
    return 0;
}
