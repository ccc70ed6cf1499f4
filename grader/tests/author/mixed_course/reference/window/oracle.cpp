template <class Real>
void oracle_y(int, auto x, auto taps, double gain, Real* y, auto, int, long first, long last) {
    for (long i = first; i < last; ++i)
        y[i - first] = Real(gain) * (taps[0] * Real(x[i]) + taps[1] * Real(x[i + 1]) + taps[2] * Real(x[i + 2]));
}

template <class Real>
void oracle_moved(int, auto, auto, double, auto keys, int shift, Real* moved, long first, long last) {
    for (long i = first; i < last; ++i) moved[i - first] = Real(keys[2 * i]) + shift;
}
