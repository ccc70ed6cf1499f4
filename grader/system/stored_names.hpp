// The names under which enums stand in files. An enum takes part by declaring, beside itself,
//
//     constexpr auto stored_names(Colour) { return std::array{"red", "green"}; }
//
// in the order of its values. Users' files hold these names, so a released one never changes. What people read is
// worded elsewhere, and may.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace kgrade {

template <class Enum>
concept StoredEnum = requires(Enum value) {
    stored_names(value);
};

template <StoredEnum Enum>
std::string_view name_of(Enum value) {
    static constexpr auto names = stored_names(Enum{});
    return names.at(static_cast<std::size_t>(value));
}

template <StoredEnum Enum>
std::optional<Enum> from_name(std::string_view name) {
    static constexpr auto names = stored_names(Enum{});
    for (std::size_t number = 0; number < names.size(); ++number) {
        if (name == names[number]) return static_cast<Enum>(number);
    }
    return std::nullopt;
}

}  // namespace kgrade
