#include "spec/measured_spec.hpp"

#include "spec/settings.hpp"
#include "system/digest.hpp"

namespace kgrade {

std::string digest_of_measured_spec(std::string_view toml) {
    const Setting spec = Setting::parse(toml, "assignment.toml");
    // By leaving keys out, not by listing them, so that a key added to the format later causes a rerun.
    return digest_of({spec.json_without({"title", "points", "ladder", "cases.weight"})}).hex();
}

}  // namespace kgrade
