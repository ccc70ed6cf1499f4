template <class Real>
void oracle(auto x, auto y, int n) {
    Real sum = 0;
    for (int at = 0; at < n; ++at) {
        sum += Real(x[at]);
        y[at] = sum;
    }
}
