template <class Real>
void oracle(auto a, auto b, Real* c, int /*m*/, int n, int k, long first, long last) {
    for (long at = first; at < last; ++at) {
        Real sum = 0;
        for (long i = 0; i < k; ++i) sum += Real(a[at / n * k + i]) * Real(b[i * n + at % n]);
        c[at - first] = sum;
    }
}
