// Generated from the assignment's spec.
#include "assignment.hpp"

namespace kgrade::native {

std::vector<Argument> arguments_at([[maybe_unused]] const Sizes& kgrade_sizes) {
    [[maybe_unused]] const long n = kgrade_sizes.at("n");
    return {
        {"n", Role::size, ElementType::int32, {}},
        {"x", Role::input, ElementType::float64, {n + 2}},
        {"taps", Role::host_input, ElementType::int32, {3}},
        {"y", Role::output, ElementType::float64, {n}},
        {"keys", Role::input, ElementType::int32, {n}},
        {"shift", Role::scalar, ElementType::int32, {}},
        {"moved", Role::output, ElementType::int32, {max(1, n / 2)}},
    };
}

const std::vector<Case> public_cases = {
    {"short", {{"n", 37}}, {
        {"keys", {ElementType::int32, 0x4725cc4b76448dfd, 0xc528a82f82ffcaa, -1000000.0, 1000000.0, false}},
        {"shift", {ElementType::int32, 0x9b0a8f1d9328e0f4, 0xd9f36052047abe4b, 1.0, 1000.0, false}},
        {"taps", {ElementType::int32, 0x1491c47e1c9b16f8, 0x818d8c7d205a09c9, 1.0, 9.0, false}},
        {"x", {ElementType::float64, 0x48e4df61f285277e, 0x7d6b4b59c4ca29a7, -1.0, 1.0, false}},
    }},
    {"large", {{"n", 1000003}}, {
        {"keys", {ElementType::int32, 0x538059d92d09fa67, 0xa0784f63d52f66ee, -1000000.0, 1000000.0, false}},
        {"shift", {ElementType::int32, 0xe1cc7abc0c047013, 0x497bace3aba048db, 1.0, 1000.0, false}},
        {"taps", {ElementType::int32, 0xceae53780a7e72f5, 0x8aa122e7b969acc7, 1.0, 9.0, false}},
        {"x", {ElementType::float64, 0x7815f32103aef200, 0xae9913b3daad3a48, -1.0, 1.0, false}},
    }},
};

const Case free_shape = {"shape", {{"n", 37}}, {
        {"keys", {ElementType::int32, 0x93ffead95c1025fc, 0xe9226338751e030f, -1000000.0, 1000000.0, false}},
        {"shift", {ElementType::int32, 0x380dff05cd680558, 0x48a6fc63a925c893, 1.0, 1000.0, false}},
        {"taps", {ElementType::int32, 0xadc91954417292cc, 0xfe1bdfed5a137be2, 1.0, 9.0, false}},
        {"x", {ElementType::float64, 0xaecaceed70ece6e6, 0xdb4b57a80ede8717, -1.0, 1.0, false}},
    }};

}  // namespace kgrade::native
