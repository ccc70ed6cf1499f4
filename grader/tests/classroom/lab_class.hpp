#pragma once

#include "classroom.hpp"

namespace kgrade::testing {

/// A solution to `scale`, as far as intake can tell.
constexpr const char* scale_solution =
    "__global__ void times() {}\nvoid solve(float const *__restrict__ a, const float b[], float *c,\n"
    "           const int rows, int cols, float factor) { times<<<1, 1>>>(); }\n";

/// The lab `week` has `add`, worth 25 of its 100 points; `sub`, which has add's signature, worth 50; and `scale`, which
/// has one of its own.
struct LabClass : Classroom {
    LabClass() {
        const std::string spec = read_file(*this / "assignments/add/assignment.toml");
        const std::string stub = shipped("assignments/add/kernel.cu");
        // Its libwb layout has no place for the factor.
        const std::string with_factor = replace_all(replace_all(spec, "\nlibwb =", "\n# libwb ="), "},\n]\n\n#",
                                                    "},\n  { name = \"factor\", kind = \"scalar\" },\n]\n\n#");
        write("assignments", {{"sub/assignment.toml", spec},
                              {"sub/kernel.cu", stub},
                              {"scale/assignment.toml", with_factor},
                              {"scale/kernel.cu", replace_all(stub, "int cols", "int cols, float factor")}});
        set_parts(R"({ name = "add" }, { name = "sub", weight = 2 }, { name = "scale" })");
        lab = "week";
    }

    void set_parts(const std::string& parts) const {
        write("assignments/week", {{"lab.toml", "format = 1\ntitle = \"Week one\"\nparts = [" + parts + "]\n"}});
    }
};

}  // namespace kgrade::testing
