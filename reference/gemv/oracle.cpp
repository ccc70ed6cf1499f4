// Elements `first` to `last - 1` of y = a x, stored from y[0].
template <class Real>
void oracle(auto a, auto x, Real* y, int /*rows*/, int cols, long first, long last) {
    for (long row = first; row < last; ++row) {
        Real sum = 0;
        for (long col = 0; col < cols; ++col) sum += Real(a[row * cols + col]) * Real(x[col]);
        y[row - first] = sum;
    }
}
