#include "author/validation/weakness.hpp"

#include <algorithm>

#include "system/text.hpp"

namespace kgrade {

std::string WeakCases::text() const {
    if (is_every_case()) return "in every case";
    if (names.size() == 1) return "in the case " + names.front();
    constexpr std::size_t most_named = 4;
    if (names.size() <= most_named) return "in the cases " + join(names, ", ");
    const std::vector<std::string> first(names.begin(), names.begin() + most_named - 1);
    return "in the cases " + join(first, ", ") + " and " + counted(names.size() - first.size(), "other");
}

std::optional<WeakCases> find_weak_cases(const std::vector<Trial>& trials,
                                         const std::function<Indication(const Trial&)>& sign_in) {
    WeakCases conclusive;
    bool some_case_has_it = false;
    bool some_case_is_free = false;
    for (const Trial& trial : trials) {
        const Indication sign = sign_in(trial);
        if (sign == Indication::absent) some_case_is_free = true;
        if (sign == Indication::suggestive || sign == Indication::conclusive) some_case_has_it = true;
        // A case has two trials, on public and on secret values.
        const bool is_named = std::ranges::count(conclusive.names, trial.info.name) > 0;
        if (sign == Indication::conclusive && !is_named) conclusive.names.push_back(trial.info.name);
    }
    if (some_case_has_it && !some_case_is_free) return WeakCases{};
    if (conclusive.names.empty()) return std::nullopt;
    return conclusive;
}

}  // namespace kgrade
