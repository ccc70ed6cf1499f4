#include <algorithm>

void oracle(auto keys, int /*n*/) { std::sort(keys.begin(), keys.end()); }
