#include "spec/measured_spec.hpp"

#include "spec/settings.hpp"
#include "system/digest.hpp"

namespace kgrade {

std::string digest_of_measured_spec(std::string_view toml) {
    const Setting spec = Setting::parse(toml, "assignment.toml");
    // By leaving keys out, not by listing them, so that a key added to the format later causes a rerun.
    return digest_of({spec.json_without({"title", "points", "ladder", "cases.weight", "libwb", "host_sums"})}).hex();
}

std::string digest_of_host_rules(std::string_view toml) {
    const Setting spec = Setting::parse(toml, "assignment.toml");
    std::vector<std::string> others = spec.keys();
    if (std::erase(others, "libwb") + std::erase(others, "host_sums") == 0) return {};
    return digest_of({spec.json_without(others)}).hex();
}

}  // namespace kgrade
