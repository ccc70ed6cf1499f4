// The machine's threads and memory as the subjects of findings.
#pragma once

#include <optional>
#include <string>

#include "result/subject.hpp"

namespace kgrade::emulator {

class Region;
struct Grid;
struct Warp;

/// `tile` for the mangled name of a kernel's `__shared__ float tile[16]`.
std::string source_name(const std::string& mangled);

/// The launch alone.
Subject subject_of(const Grid& grid);
/// The launch, and the lane's thread as the actor.
Subject subject_of(const Warp& warp, unsigned lane, std::optional<Action> action = std::nullopt);
Actor actor_of(const Warp& warp, unsigned lane, std::optional<Action> action = std::nullopt);

/// Adds the storage and the element that an access of `bytes` touches. The offset may be out of bounds.
void add_element(Subject& subject, const Region& region, std::int64_t offset, unsigned bytes);

}  // namespace kgrade::emulator
