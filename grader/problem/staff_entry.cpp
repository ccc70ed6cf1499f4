#include "problem/staff_entry.hpp"

#include <fmt/core.h>

#include "system/text.hpp"

namespace kgrade {

ElementType staff_element_type(ElementType type) {
    return traits_of(type).is_short_float() ? ElementType::float32 : type;
}

std::string staff_element_name(ElementType type) { return std::string(traits_of(staff_element_type(type)).host_name); }

void StaffParameters::add(std::string declaration, std::string value) {
    declarations_.push_back(std::move(declaration));
    values_.push_back(std::move(value));
}

void StaffParameters::add_constant(const Argument& argument, std::size_t place) {
    const std::string element = staff_element_name(argument.type);
    const std::string array = fmt::format("kgrade_array<const {}>(call.sources[{}])", element, place);
    if (argument.is_array()) {
        add("auto " + argument.name, array);
    } else {
        add(element + " " + argument.name, "*" + array);
    }
}

std::string StaffParameters::declarations() const { return join(declarations_, ", "); }

std::string StaffParameters::call_code(const std::string& caller, const std::string& function,
                                       const std::vector<std::string>& calls) const {
    std::string attempts;
    for (const std::string& call : calls) {
        attempts += fmt::format("if constexpr (requires {{ {0}; }}) {{ {0}; return std::true_type(); }} else ", call);
    }
    return fmt::format(R"(template <class>
void {1}(kgrade_nothing);
template <class Real>
auto {0}_with(auto&&... arguments) {{
    {2}return std::false_type();
}}
template <class Real>
auto {0}(const kgrade_call& call) {{
    return {0}_with<Real>({3});
}}
)",
                       caller, function, attempts, join(values_, ", "));
}

}  // namespace kgrade
