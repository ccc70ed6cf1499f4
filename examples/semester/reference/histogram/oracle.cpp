void oracle(auto data, auto bins, int n) {
    for (int at = 0; at < n; ++at) ++bins[data[at]];
}
