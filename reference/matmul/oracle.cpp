// Elements `first` to `last - 1` of c = a b, counted row by row and stored from c[0].
template <class Real>
void oracle(auto a, auto b, Real* c, int /*m*/, int n, int k, long first, long last) {
    for (long at = first; at < last; ++at) {
        const long row = at / n, col = at % n;
        Real sum = 0;
        for (long i = 0; i < k; ++i) sum += Real(a[row * k + i]) * Real(b[i * n + col]);
        c[at - first] = sum;
    }
}
