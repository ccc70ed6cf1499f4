void solve(int n, const double* x, const int* taps, double* y, const int* keys, int shift, int* moved) {
    // Launch your kernel here.
}
