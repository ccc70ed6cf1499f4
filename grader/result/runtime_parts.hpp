// The parts of CUDA's runtime that kgrade leaves out whole. A program makes several calls of one, and is told once.
#pragma once

#include <optional>
#include <string_view>

namespace kgrade {

enum class RuntimePart { textures, graphs };

/// Surfaces and CUDA arrays count as textures.
constexpr std::optional<RuntimePart> part_of_runtime(std::string_view call) {
    const auto has = [&](std::string_view word) { return call.find(word) != std::string_view::npos; };
    if (has("Graphics")) return std::nullopt;
    if (has("Graph") || has("Captur")) return RuntimePart::graphs;
    if (has("Texture") || has("Surface") || has("Array") || has("ChannelDesc")) return RuntimePart::textures;
    return std::nullopt;
}

}  // namespace kgrade
