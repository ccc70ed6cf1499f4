template <class Real>
void oracle(auto a, auto b, float gain, Real* c, int, int cols, long first, long last) {
    for (long at = first; at < last; ++at) c[at - first] = Real(gain) * Real(a[at]) + Real(b[at % cols]);
}
