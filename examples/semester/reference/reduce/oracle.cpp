template <class Real>
void oracle(auto x, auto sum, int n) {
    for (int at = 0; at < n; ++at) sum[0] += Real(x[at]);
}
