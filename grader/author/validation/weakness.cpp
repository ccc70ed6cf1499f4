#include "author/validation/weakness.hpp"

#include "system/text.hpp"

namespace kgrade {

std::string WeakCases::text() const {
    if (names.empty()) return "in every case";
    if (names.size() == 1) return "in the case " + names.front();
    return "in the cases " + join(names, ", ");
}

std::optional<WeakCases> find_weak_cases(const std::vector<Trial>& trials,
                                         const std::function<Sign(const Trial&)>& sign_in) {
    WeakCases conclusive;
    bool some_case_has_it = false;
    bool some_case_is_free = false;
    for (const Trial& trial : trials) {
        const Sign sign = sign_in(trial);
        if (sign == Sign::absent) some_case_is_free = true;
        if (sign == Sign::suggestive || sign == Sign::conclusive) some_case_has_it = true;
        if (sign == Sign::conclusive) conclusive.names.push_back(trial.info.name);
    }
    if (some_case_has_it && !some_case_is_free) return WeakCases{};
    if (conclusive.names.empty()) return std::nullopt;
    return conclusive;
}

}  // namespace kgrade
