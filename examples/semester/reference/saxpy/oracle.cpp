template <class Real>
void oracle(float alpha, auto x, auto y, Real* y_out, int /*n*/, long first, long last) {
    for (long at = first; at < last; ++at) y_out[at - first] = Real(alpha) * Real(x[at]) + Real(y[at]);
}
