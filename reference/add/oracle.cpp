// Elements `first` to `last - 1` of c = a + b, counted row by row and stored from c[0].
template <class Real>
void oracle(auto a, auto b, Real* c, int /*rows*/, int /*cols*/, long first, long last) {
    for (long at = first; at < last; ++at) c[at - first] = Real(a[at]) + Real(b[at]);
}
