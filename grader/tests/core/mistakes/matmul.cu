// Mistake number N is made at m = 20 + N. A comment "N: words" is on the line that its story must blame.
#define PLACE                                              \
    const int row = blockIdx.y * blockDim.y + threadIdx.y; \
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
#define KERNEL(name) __global__ void name(const float* a, const float* b, float* c, int m, int n, int k)

constexpr int TILE = 8;

__device__ float dot(const float* a, const float* b, int row, int col, int n, int k) {
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
    return sum;
}

KERNEL(right) {
    PLACE
    if (row < m && col < n) c[row * n + col] = dot(a, b, row, col, n, k);
}

KERNEL(tight_guard) {
    PLACE
    if (row < m &&
        col < n - 1) {  // 1: c[0][12] is never written: its thread, thread (4, 0) of block (1, 0), turns away
        c[row * n + col] = dot(a, b, row, col, n, k);
    }
}

KERNEL(short_loop) {
    PLACE
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k - 1; ++i) {  // 4: before it reads a[0][10], where `i < k - 1` is 10 < 10
        sum += a[row * k + i] * b[i * n + col];
    }
    c[row * n + col] = sum;
}

KERNEL(late_start) {
    PLACE
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 1; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // 5: no thread reads a[0][0]
    c[row * n + col] = sum;
}

KERNEL(last_term) {
    PLACE
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum = a[row * k + i] * b[i * n + col];  // 6: only one term reaches
    c[row * n + col] = sum;
}

KERNEL(stores_each_term) {
    PLACE
    if (row >= m || col >= n) return;
    for (int i = 0; i < k; ++i)
        c[row * n + col] = a[row * k + i] * b[i * n + col];  // 7: this store to c[0][0] overwrites
}

KERNEL(whole_sum) {
    PLACE
    if (row >= m || col >= n) return;
    long sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // 8: cuts a value to a whole number
    c[row * n + col] = sum;
}

KERNEL(b_by_columns) {
    PLACE
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[col * k + i];  // 9: b is read transposed
    c[row * n + col] = sum;
}

KERNEL(short_rows_of_b) {
    PLACE
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * k + col];  // 10: b is read with a row length of k=11
    c[row * n + col] = sum;
}

KERNEL(c_by_columns) {
    PLACE
    if (row < m && col < n) c[col * m + row] = dot(a, b, row, col, n, k);  // 11: the results land in c transposed
}

KERNEL(adds_factors) {
    PLACE
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] + b[i * n + col];  // 12: but the formula is a[0][0] * b[0][0] +
    c[row * n + col] = sum;
}

KERNEL(starts_at_one) {
    PLACE
    if (row >= m || col >= n) return;
    float sum = 1;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];  // 13: but 1 is added to them
    c[row * n + col] = sum;
}

KERNEL(one_block_s_worth) {
    const int row = threadIdx.y, col = threadIdx.x;
    if (row < m && col < n) c[row * n + col] = dot(a, b, row, col, n, k);  // 14: does not use blockIdx.x
}

KERNEL(with_spare_threads) {
    const int row = blockIdx.y * TILE + threadIdx.y, col = blockIdx.x * 4 + threadIdx.x;
    if (threadIdx.x < 4 && row < m && col < n) c[row * n + col] = dot(a, b, row, col, n, k);
}

KERNEL(guard_on_next_column) {
    PLACE
    if (row < m &&
        col + 1 < n) {  // 22: c[0][12] is never written: its thread, thread (4, 0) of block (1, 0), turns away
        c[row * n + col] = dot(a, b, row, col, n, k);
    }
}

KERNEL(part_of_each_row) {
    const int row = threadIdx.x;
    for (int col = 0; col < n / 4; ++col) {  // 23: c[0][3] is never written: thread 0 of block 0 leaves this loop
        c[row * n + col] = dot(a, b, row, col, n, k);
    }
}

// Both lanes of a pair store what they have added up together.
KERNEL(pairs) {
    const int at = threadIdx.x / 2;
    float sum = 0;
    for (int i = threadIdx.x % 2; i < k; i += 2) sum += a[at / n * k + i] * b[i * n + at % n];
    c[at] = sum + __shfl_xor_sync(~0U, sum, 1);
}

KERNEL(whole_groups) {
    const int first = threadIdx.x * 4;
    if (first + 4 <= m * n) {  // 26: only whole groups of 4 elements are written, and the 598 of c leave 2 over
        for (int at = first; at < first + 4; ++at) c[at] = dot(a, b, at / n, at % n, n, k);
    }
}

KERNEL(groups_and_tail) {
    const int groups = m * n / 4, own = threadIdx.x;
    if (own < groups) {
        for (int at = 4 * own; at < 4 * own + 4; ++at) c[at] = dot(a, b, at / n, at % n, n, k);
    }
    __syncthreads();
    const int at = groups + own;
    if (own < m * n % 4) c[at] = dot(a, b, at / n, at % n, n, k);  // 29: 159 is the number of groups. Multiply it by 4
}

__global__ void two_guards(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < m && col < n - 1) c[row * n + col] = dot(a, b, row, col, n, k);  // 27: where `col < n - 1` is 12 < 12
}

__global__ void flat_places(const float* a, const float* b, float* c, int h, int w, int n, int k) {
    const int y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.x * blockDim.x + threadIdx.x;
    if (y < h && x < w) c[y * w + x] = dot(a, b, (y * w + x) / n, (y * w + x) % n, n, k);
}

__global__ void row_from_x(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.y * blockDim.y + threadIdx.x, col = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < m && col < n) c[row * n + col] = dot(a, b, row, col, n, k);  // 32: makes `row` from `blockIdx.y * blockDim.y + threadIdx.x`. Along that axis, a block's share starts at blockIdx.y
}

KERNEL(not_first_row) {
    PLACE
    if (row > 0 && row < m && col < n) c[row * n + col] = dot(a, b, row, col, n, k);  // 31: turns away at this test
}

template <int mistake>
KERNEL(tiled) {
    PLACE
    __shared__ float of_a[TILE][TILE], of_b[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y;
    const int steps = mistake == 16 ? k / TILE : (k + TILE - 1) / TILE;
    const int needed_columns = mistake == 15 ? n : 1000;
    float sum = 0;
    for (int step = 0; step < steps; ++step) {  // 16: this loop ends too early: c[0][0] lacks 3 of its 11 terms
        const int at = step * TILE;
        of_a[y][x] = row < m && col < needed_columns && at + x < k ? a[row * k + at + x] : 0;  // 15: has no element of c to write
        of_b[y][x] = col < n && at + y < k ? b[(at + y) * n + col] : 0;
        if constexpr (mistake == 28) of_b[y][x] = col < n ? b[(step + y) * n + col] : 0;  // 28: this line reads the wrong element: c[0][0] gets b[1][0] where the formula needs b[8][0]
        if constexpr (mistake == 19) of_a[y][x] = of_b[y][x];  // 19: overwrites what thread
        __syncthreads();
        if constexpr (mistake == 17) sum = 0;
        for (int i = 0; i < (mistake == 20 ? TILE - 1 : TILE); ++i) {  // 20: this loop ends too early
            if constexpr (mistake == 18) {
                sum += of_a[y][i] * of_b[x][i];  // 18: gets b[0][1] where the formula needs b[1][0], so the index here does not match how its tile is filled
            } else {
                sum += of_a[y][i] * of_b[i][x];  // 17: c[0][0] lacks 8 of its 11 terms
            }
        }
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    const dim3 block(TILE, TILE);
    const dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    switch (m - 20) {
        case 1: return tight_guard<<<grid, block>>>(a, b, c, m, n, k);
        case 2:
            return right<<<dim3(grid.x, m / TILE), block>>>(a, b, c, m, n, k);  // 2: only the first 16 x 13 of the 22 x 13
        case 3: return right<<<dim3(grid.y, grid.x), block>>>(a, b, c, m, n, k);  // 3: the wrong way round
        case 4: return short_loop<<<grid, block>>>(a, b, c, m, n, k);
        case 5: return late_start<<<grid, block>>>(a, b, c, m, n, k);
        case 6: return last_term<<<grid, block>>>(a, b, c, m, n, k);
        case 7: return stores_each_term<<<grid, block>>>(a, b, c, m, n, k);
        case 8: return whole_sum<<<grid, block>>>(a, b, c, m, n, k);
        case 9: return b_by_columns<<<grid, block>>>(a, b, c, m, n, k);
        case 10: return short_rows_of_b<<<grid, block>>>(a, b, c, m, n, k);
        case 11: return c_by_columns<<<grid, block>>>(a, b, c, m, n, k);
        case 12: return adds_factors<<<grid, block>>>(a, b, c, m, n, k);
        case 13: return starts_at_one<<<grid, block>>>(a, b, c, m, n, k);
        case 14: return one_block_s_worth<<<grid, block>>>(a, b, c, m, n, k);
        case 15: return tiled<15><<<grid, block>>>(a, b, c, m, n, k);
        case 16: return tiled<16><<<grid, block>>>(a, b, c, m, n, k);
        case 17: return tiled<17><<<grid, block>>>(a, b, c, m, n, k);
        case 18: return tiled<18><<<grid, block>>>(a, b, c, m, n, k);
        case 19: return tiled<19><<<grid, block>>>(a, b, c, m, n, k);
        case 20: return tiled<20><<<grid, block>>>(a, b, c, m, n, k);
        case 21: return with_spare_threads<<<grid, block>>>(a, b, c, m, n, k);  // 21: a block covers 4 of 13 elements
        case 22: return guard_on_next_column<<<grid, block>>>(a, b, c, m, n, k);
        case 23: return part_of_each_row<<<1, m>>>(a, b, c, m, n, k);
        case 24: return pairs<<<1, 32>>>(a, b, c, m, n, k);  // 24: only the first 16 of the 572
        case 25:  // 25: no cause
            for (int row = 0; row < m - 1; ++row) right<<<1, n>>>(a + row * k, b, c + row * n, 1, n, k);
            return;
        case 26: return whole_groups<<<1, 160>>>(a, b, c, m, n, k);
        case 27: return two_guards<<<grid, block>>>(a, b, c, m, n, k);
        case 28: return tiled<28><<<grid, block>>>(a, b, c, m, n, k);
        case 29: return groups_and_tail<<<1, 192>>>(a, b, c, m, n, k);
        case 30: return flat_places<<<grid, block>>>(a, b, c, m, k, n, k);  // 30: passes `k` as `w`, which the store at
        case 31: return not_first_row<<<grid, block>>>(a, b, c, m, n, k);
        case 32: return row_from_x<<<grid, block>>>(a, b, c, m, n, k);
        default: return tiled<0><<<grid, block>>>(a, b, c, m, n, k);
    }
}
