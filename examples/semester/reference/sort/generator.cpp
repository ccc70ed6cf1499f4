#include <algorithm>
#include <functional>

// The keys arrive in a random order, which most cases keep.
void generate(kgrade::Random& random, std::string_view pattern, auto keys, int n) {
    if (pattern == "falling") std::sort(keys.begin(), keys.end(), std::greater<>());
    if (pattern != "sorted_runs") return;
    for (long first = 0; first < n;) {
        const long last = std::min<long>(n, first + random.integer(1, 300));
        std::sort(keys.begin() + first, keys.begin() + last);
        first = last;
    }
}
