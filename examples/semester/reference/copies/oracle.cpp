template <class Real>
void oracle(auto a, auto b, Real* c, int /*n*/, long first, long last) {
    for (long at = first; at < last; ++at) c[at - first] = Real(a[at]) + Real(b[at]);
}
