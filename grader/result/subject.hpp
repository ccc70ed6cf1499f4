// What a finding is about.
#pragma once

#include <optional>
#include <string>

#include "result/place.hpp"
#include "system/stored_names.hpp"
#include "values/element.hpp"

namespace kgrade {

enum class StorageKind { argument, allocation, device_variable, constant, shared, parameters, local };

constexpr auto stored_names(StorageKind) {
    return std::array{"argument", "allocation", "device_variable", "constant", "shared", "parameters", "local"};
}

/// An argument, a buffer from cudaMalloc or a variable.
struct Storage {
    StorageKind kind = StorageKind::argument;
    std::string name;             ///< As in the source; empty where it has none.
    Shape shape;                  ///< An argument's extents. Anything else has one, its length in elements.
    SourceLine made_at;           ///< The call that made an allocation.
    std::uint64_t host_site = 0;  ///< The same as an address in the host program, until it is turned into `made_at`.
};

enum class Action { read, write, update };

constexpr auto stored_names(Action) { return std::array{"read", "write", "update"}; }

/// One thread of a launch, and what it did.
struct Actor {
    Dim3 thread;
    Dim3 block;
    std::optional<Action> action;
};

/// A kernel, and the extents that it was launched with.
struct KernelLaunch {
    std::string kernel;  ///< As in the source.
    Dim3 grid;
    Dim3 block;
};

/// Each part is there only where the cause has it.
struct Subject {
    std::optional<KernelLaunch> launch;
    std::optional<Actor> actor;
    std::optional<Actor> second_actor;  ///< The other side of a race or a barrier.
    std::optional<Storage> storage;
    std::optional<std::int64_t> element;  ///< Of `storage`, counted flat. It may lie outside.
};

}  // namespace kgrade
