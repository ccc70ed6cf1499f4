#pragma once

#include <algorithm>
#include <vector>

namespace kgrade {

/// Keeps those that pass, unless none does.
template <class Item, class Test>
void prefer(std::vector<Item>& items, Test test) {
    if (std::any_of(items.begin(), items.end(), test))
        std::erase_if(items, [&](const Item& one) { return !test(one); });
}

}  // namespace kgrade
