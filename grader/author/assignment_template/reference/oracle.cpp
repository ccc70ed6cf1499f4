// The formula. It takes solve's arguments, and stores the output's elements from `first` to `last - 1`, counted row by
// row, at the start of `c`. Do the arithmetic in Real, which kgrade makes float and then double.
template <class Real>
void oracle(auto a, auto b, Real* c, float alpha, int /*rows*/, int /*cols*/, long first, long last) {
    for (long at = first; at < last; ++at) c[at - first] = Real(alpha) * Real(a[at]) + Real(b[at]);
}
