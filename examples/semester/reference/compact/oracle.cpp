void oracle(auto x, auto kept, auto count, int n) {
    for (int at = 0; at < n; ++at) {
        if (x[at] > 0) kept[count[0]++] = x[at];
    }
}
