// Mistake number N is made at n = 20 + N. A comment "N: words" is on the line that its story must blame.
__global__ void exchange(unsigned* keys, int n, int first) {
    const int at = 2 * threadIdx.x + first;
    if (at + 1 >= n) return;
    const unsigned left = keys[at], right = keys[at + 1];
    if (left > right) {  // 1: no thread ever compares the two
        keys[at] = right;
        keys[at + 1] = left;
    }
}

void solve(unsigned int* keys, int n) {
    const int rounds = n == 21 ? 3 : n;
    for (int round = 0; round < rounds; ++round) exchange<<<1, n>>>(keys, n, round % 2);
}
