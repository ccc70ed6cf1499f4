// The last key's low byte is the one that outputs are poisoned with.
void generate(kgrade::Random& /*random*/, std::string_view /*pattern*/, auto keys, int n) {
    if (n > 0) keys[n - 1] = 0xAD;
}
