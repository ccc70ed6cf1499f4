// One small public case, element by element.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/diagnosis.hpp"
#include "result/subject.hpp"

namespace kgrade {

struct TracedArray {
    std::string name;
    Shape shape;
    std::vector<Number> values;  ///< All that it came with, or none.
};

struct ArrayElements {
    std::uint32_t array = 0;  ///< Into `TracedCase::arrays`.
    std::vector<std::int64_t> elements;
};

struct TracedOutput {
    std::uint32_t array = 0;
    std::int64_t element = 0;
    Mark mark = Mark::right;
    Number got = 0;
    Number want = 0;
    std::optional<Actor> actor;  ///< The thread that wrote it, or that turned away from it.
    std::uint32_t launch = 0;    ///< The actor's, into `TracedCase::launches`.
    SourceLine where;
    // Each is absent where it is not known.
    std::optional<std::vector<ArrayElements>> read;
    std::optional<std::vector<ArrayElements>> needed;
};

struct TracedCase {
    std::string name;
    std::string sizes;
    std::vector<TracedArray> arrays;
    std::vector<KernelLaunch> launches;
    std::vector<TracedOutput> outputs;  ///< Perhaps not all.
};

}  // namespace kgrade
