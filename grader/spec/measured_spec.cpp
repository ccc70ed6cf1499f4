#include "spec/measured_spec.hpp"

#include "spec/settings.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"

namespace kgrade {

std::string digest_of_measured_spec(std::string_view toml) {
    try {
        // By leaving keys out, not by listing them, so that a key added to the format later causes a rerun.
        const Setting spec = Setting::parse(toml, "assignment.toml");
        return digest_of({spec.json_without({"title", "points", "ladder", "cases.weight"})}).hex();
    } catch (const InputError&) {
        return digest_of({toml}).hex();
    }
}

}  // namespace kgrade
