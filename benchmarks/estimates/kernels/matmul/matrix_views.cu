// Textbook tiles through a struct of sub-matrix views. B_TURNED stores b's tile transposed, with no padding.
struct View {
    const float* cells;
    int rows, cols, stride;

    __device__ View from(int row, int col) const {
        return {cells + row * stride + col, rows - row, cols - col, stride};
    }
    __device__ float at(int row, int col) const { return row < rows && col < cols ? cells[row * stride + col] : 0.0f; }
};

__global__ void multiply(View a, View b, float* c) {
    __shared__ REAL as[TILE][TILE], bs[TILE][TILE];
    const int tx = threadIdx.x, ty = threadIdx.y, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    REAL sum = 0;
    for (int base = 0; base < a.cols; base += TILE) {
        as[ty][tx] = a.from(top, base).at(ty, tx);
        (B_TURNED ? bs[tx][ty] : bs[ty][tx]) = b.from(base, left).at(ty, tx);
        __syncthreads();
        for (int i = 0; i < TILE; ++i) sum += as[ty][i] * (B_TURNED ? bs[tx][i] : bs[i][tx]);
        __syncthreads();
    }
    if (top + ty < a.rows && left + tx < b.cols) c[(top + ty) * b.cols + left + tx] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    multiply<<<dim3((n + TILE - 1) / TILE, (m + TILE - 1) / TILE), dim3(TILE, TILE)>>>(View{a, m, k, k},
                                                                                       View{b, k, n, n}, c);
}
