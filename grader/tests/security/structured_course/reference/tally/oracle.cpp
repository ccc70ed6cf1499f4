template <class Real>
void oracle(auto keys, auto odd, auto count, auto low, auto half_low, int n) {
    for (int i = 0; i < n; ++i) {
        if (keys[i] % 2 == 1) odd[count[0]++] = keys[i];
        low[i] = keys[i] % 256;
        half_low[i] = Real(keys[i] % 256) / 2;
        keys[i] += 1;
    }
}
