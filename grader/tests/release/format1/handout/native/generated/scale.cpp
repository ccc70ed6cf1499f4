// Generated from the assignment's spec.
#include "assignment.hpp"

namespace kgrade::native {

std::vector<Argument> arguments_at([[maybe_unused]] const Sizes& kgrade_sizes) {
    [[maybe_unused]] const long rows = kgrade_sizes.at("rows");
    [[maybe_unused]] const long cols = kgrade_sizes.at("cols");
    return {
        {"a", Role::input, ElementType::float32, {rows, cols}},
        {"b", Role::input, ElementType::float32, {cols}},
        {"gain", Role::scalar, ElementType::float32, {}},
        {"c", Role::output, ElementType::float32, {rows, cols}},
        {"rows", Role::size, ElementType::int32, {}},
        {"cols", Role::size, ElementType::int32, {}},
    };
}

const std::vector<Case> public_cases = {
    {"readable", {{"cols", 3}, {"rows", 2}}, {
        {"a", {ElementType::float32, 0x3791bc22e08e783f, 0x582889f734330dde, -5.0, 5.0, true}},
        {"b", {ElementType::float32, 0x7133717439b254f, 0xc539e863a16a5703, 1.0, 5.0, true}},
        {"gain", {ElementType::float32, 0x218c5305381bf861, 0xb6da6201760d43d5, 1.0, 5.0, true}},
    }},
    {"ragged", {{"cols", 19}, {"rows", 7}}, {
        {"a", {ElementType::float32, 0xd39cca3303f32a8a, 0x378c2352712146a6, -1.0, 1.0, false}},
        {"b", {ElementType::float32, 0x813b97122e5c8a23, 0x12e1c68eff9f9506, 0.5, 4.0, false}},
        {"gain", {ElementType::float32, 0xc38709332a018034, 0xc5f8796dcd7c69e5, 2.0, 3.0, false}},
    }},
    {"timed", {{"cols", 1024}, {"rows", 2048}}, {
        {"a", {ElementType::float32, 0x3db2437c90706b23, 0x2ee44dc22099ca10, -1.0, 1.0, false}},
        {"b", {ElementType::float32, 0x2a8fd7b4109a4a65, 0x5129032d8cb146b, 0.5, 4.0, false}},
        {"gain", {ElementType::float32, 0x60cc9ac5504bb265, 0x3e473d0ddf661175, 2.0, 3.0, false}},
    }},
};

const Case free_shape = {"shape", {{"cols", 3}, {"rows", 2}}, {
        {"a", {ElementType::float32, 0xaa9048d262312856, 0xa8141655fdffe664, -1.0, 1.0, false}},
        {"b", {ElementType::float32, 0xf66b58af80902210, 0x5a14637f904a401e, 0.5, 4.0, false}},
        {"gain", {ElementType::float32, 0xbb028ea77f3e0d6b, 0x70d90f16afd12f6e, 2.0, 3.0, false}},
    }};

}  // namespace kgrade::native
