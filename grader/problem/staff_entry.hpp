// The C++ that is generated from a spec to call staff's oracle, generator or checker.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "spec/assignment.hpp"

namespace kgrade {

struct StaffEntry {
    std::string role;      ///< "oracle".
    std::string function;  ///< What the names of staff's functions start with.
    std::string prelude;   ///< A header in oracle_program.
    /// Defines `kgrade_run` and `kgrade_is_one_pass`, and the constant `kgrade_fits`: whether staff's function can be
    /// called at all.
    std::string code;
    std::string wanted_signatures;
};

/// The text of a static_assert that fails because staff's function has other parameters than the spec asks for.
constexpr std::string_view misfit_mark = "kgrade: no function fits";

/// What an element is in staff's C++, which has no 16-bit floats.
ElementType staff_element_type(ElementType type);
std::string staff_element_name(ElementType type);

/// Those of one function of staff's.
class StaffParameters {
public:
    /// `value` is what is passed, and may use `call`, which is a `kgrade_call`, and `Real`.
    void add(std::string declaration, std::string value);
    /// An array, a scalar or a size that may only be read, from the source at `place`.
    void add_constant(const Argument& argument, std::size_t place);

    /// As staff write them.
    [[nodiscard]] std::string declarations() const;
    /// Defines `template <class Real> auto CALLER(const kgrade_call& call)`. That makes the first of `calls` which
    /// compiles, and its return type tells whether there is one. Each is a call of `function` with `arguments...`.
    [[nodiscard]] std::string call_code(const std::string& caller, const std::string& function,
                                        const std::vector<std::string>& calls) const;

private:
    std::vector<std::string> declarations_;
    std::vector<std::string> values_;
};

}  // namespace kgrade
