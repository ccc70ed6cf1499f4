#include <toml++/toml.h>

#include <sstream>

#include "classroom/folder/rerun_criteria.hpp"
#include "system/digest.hpp"
#include "system/encoding.hpp"

namespace kgrade {

// By leaving keys out, not by listing them, so that a key added to the format later causes a rerun.
std::string measured_spec_digest(std::string_view toml) {
    toml::table spec;
    try {
        spec = toml::parse(plain_spaces(decode_text(toml)));
    } catch (const toml::parse_error&) {
        return digest_of({toml}).hex();
    }
    for (const char* derived : {"title", "points", "ladder"}) spec.erase(derived);
    if (toml::array* cases = spec["cases"].as_array()) {
        for (toml::node& one : *cases) {
            if (one.is_table()) one.as_table()->erase("weight");
        }
    }
    std::ostringstream text;
    text << toml::json_formatter(spec);
    return digest_of({text.str()}).hex();
}

}  // namespace kgrade
