// Mistake number N is made at width = 5 + N. A comment "N: words" is on the line that its story must blame.
__constant__ float weights[27];
__constant__ float few_weights[27];
__constant__ float no_weights[27];

template <int mistake>
__global__ void convolve(const float* input, float* output, int depth, int height, int width) {
    const int x = threadIdx.x, y = threadIdx.y, z = blockIdx.x;
    float sum = 0;
    for (int tap = 0; tap < 27; ++tap) {
        const int from_z = z + tap / 9 - 1, from_y = y + tap / 3 % 3 - 1;
        const int from_x = x + tap % 3 - (mistake == 4 ? 0 : 1);
        const int at = (from_z * height + from_y) * width + from_x;
        if constexpr (mistake == 7) {
            if (at < 0 || at >= depth * height * width) continue;
        } else {
            if (from_z < 0 || from_z >= depth || from_y < 0 || from_y >= height) continue;
            if (from_x < (mistake == 8 ? 1 : 0) || from_x >= width) continue;  // 8: this test keeps thread (0, 0) of block 0 from using
        }
        float weight = weights[tap];  // 1: __constant__ weights still holds a value from an earlier call
        if constexpr (mistake == 2) weight = few_weights[tap];
        if constexpr (mistake == 3) weight = no_weights[tap];    // 3: nothing is ever copied to __constant__ no_weights
        if constexpr (mistake == 5) weight = weights[26 - tap];  // 5: mask is read flipped along every axis
        if constexpr (mistake == 6)
            weight = weights[tap % 3 * 9 + tap / 3 % 3 * 3 + tap / 9];  // 6: as [x][y][z] for [z][y][x]
        const float value = input[at];  // 4: input is read shifted by [0][0][+1]  // 7: runs on into another row
        sum += weight * value;
    }
    if constexpr (mistake == 9) sum /= 27;      // 9: / 27 where the formula has
    if constexpr (mistake == 10) sum *= 1 / 2;  // 10: a wrong factor: 0 * input
    output[(z * height + y) * width + x] = sum;
}

template <bool wraps>
__global__ void no_zeros(const float* input, float* output, int depth, int height, int width) {
    const auto inside = [](int at, int size) { return wraps ? (at + size) % size : min(max(at, 0), size - 1); };
    float sum = 0;
    for (int tap = 0; tap < 27; ++tap) {
        const int z = inside(blockIdx.x + tap / 9 - 1, depth), y = inside(threadIdx.y + tap / 3 % 3 - 1, height);
        const int at = (z * height + y) * width + inside(threadIdx.x + tap % 3 - 1, width);
        sum += weights[tap] * input[at];  // 12: is clamped to the edge  // 13: is wrapped round to the other side
    }
    output[(blockIdx.x * height + threadIdx.y) * width + threadIdx.x] = sum;
}

struct Mask {
    float weights[27];
};

template <int mistake>
__global__ void by_value(const float* input, Mask mask, float* output, int depth, int height, int width) {
    // There the threads at both ends of a block are a halo's.
    const int own = mistake == 16 ? blockIdx.y * 6 + threadIdx.x - 1 : threadIdx.x;
    if (mistake == 16 && (threadIdx.x == 0 || threadIdx.x == 7)) return;
    float sum = 0;
    for (int tap = 0; tap < 27; tap += 3) {
        const int z = blockIdx.x + tap / 9 - 1, y = threadIdx.y + tap / 3 % 3 - 1;
        if (z < 0 || z >= depth || y < 0 || y >= height) continue;
        for (int i = 0; i < 3; ++i) {
            const int x = own + i - 1;
            if (x < 0 || x >= width) {  // 14: ends a loop whose later rounds are needed  // 15: gives up in the middle of a loop
                if constexpr (mistake == 14) break;
                if constexpr (mistake == 15) return;
                continue;
            }
            const int at = mistake == 11 ? 9 * i + tap / 3 % 3 * 3 + tap / 9 : tap + i;
            sum += mask.weights[at] * input[(z * height + y) * width + x];  // 11: as [x][y][z] for [z][y][x]
        }
    }
    output[(blockIdx.x * height + threadIdx.y) * width + own] = sum;
}

__global__ void by_offsets(const float* input, float* output, int depth, int height, int width) {
    const int x = threadIdx.x, y = threadIdx.y, z = blockIdx.x;
    float sum = 0;
    for (int i = 0; i < 3; ++i) {
        for (int tap = 0; tap < 9; ++tap) {
            const int p = z + i - 1, r = y + tap / 3 - 1, c = x + tap % 3 - 1;
            if (p >= 0 && p < depth && r > 0 && r < height && c >= 0 && c < width)  // 17: where `r > 0` is 0 > 0
                sum += weights[9 * i + tap] * input[(p * height + r) * width + c];
        }
    }
    output[(z * height + y) * width + x] = sum;
}

void solve(const float* input, const float* mask, float* output, int depth, int height, int width) {
    const int mistake = width - 5;
    if (mistake == 11 || (mistake >= 14 && mistake <= 16)) {
        Mask copy;
        for (int tap = 0; tap < 27; ++tap) copy.weights[tap] = mask[tap];
        if (mistake == 16)
            return by_value<16><<<dim3(depth, (width + 7) / 8), dim3(8, height)>>>(input, copy, output, depth, height, width);  // 16: a block covers 6 of 21 elements along an axis, which takes 4 blocks
        const auto kernel = mistake == 11 ? by_value<11> : mistake == 14 ? by_value<14> : by_value<15>;
        return kernel<<<depth, dim3(width, height)>>>(input, copy, output, depth, height, width);
    }
    if (mistake != 1) cudaMemcpyToSymbol(weights, mask, 27 * sizeof(float));
    if (mistake == 17) return by_offsets<<<depth, dim3(width, height)>>>(input, output, depth, height, width);
    static bool is_first_call = true;
    if (mistake == 1 && is_first_call) cudaMemcpyToSymbol(weights, mask, 27 * sizeof(float));
    is_first_call = false;
    cudaMemcpyToSymbol(few_weights, mask, 20);  // 2: this copy moves only 20 of the 108 bytes
    const decltype(&convolve<0>) kernels[] = {convolve<0>, convolve<0>, convolve<2>, convolve<3>,
                                              convolve<4>, convolve<5>, convolve<6>, convolve<7>,
                                              convolve<8>, convolve<9>, convolve<10>, nullptr,
                                              no_zeros<false>, no_zeros<true>};
    kernels[mistake]<<<depth, dim3(width, height)>>>(input, output, depth, height, width);
}
