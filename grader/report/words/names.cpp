#include "report/words/names.hpp"

#include <fmt/core.h>

#include "values/array.hpp"

namespace kgrade {
namespace {

std::string coordinates(Dim3 index, Dim3 extents) {
    if (extents.z > 1) return fmt::format("({}, {}, {})", index.x, index.y, index.z);
    if (extents.y > 1) return fmt::format("({}, {})", index.x, index.y);
    return std::to_string(index.x);
}

std::string thread_name(const Subject& subject, const Actor& actor) {
    return "thread " + coordinates(actor.thread, subject.launch.value_or(KernelLaunch{}).block);
}

std::string thread_and_block_name(const Subject& subject, const Actor& actor) {
    const Dim3 grid = subject.launch.value_or(KernelLaunch{}).grid;
    return thread_name(subject, actor) + " of block " + coordinates(actor.block, grid);
}

std::string allocation_name(const Storage& storage) {
    if (storage.made_at.line == 0) return storage.name.empty() ? "a cudaMalloc buffer" : storage.name;
    const std::string made = fmt::format("allocated at {}:{}", storage.made_at.file, storage.made_at.line);
    return storage.name.empty() ? "the buffer " + made : fmt::format("{} ({})", storage.name, made);
}

}  // namespace

std::string actor_name(const Subject& subject) {
    return thread_and_block_name(subject, subject.actor.value_or(Actor{}));
}

std::string second_actor_name(const Subject& subject) {
    const Actor second = subject.second_actor.value_or(Actor{});
    if (subject.actor && subject.actor->block == second.block) return thread_name(subject, second);
    return thread_and_block_name(subject, second);
}

std::string action_verb(const std::optional<Actor>& actor) {
    if (actor && actor->action == Action::read) return "reads";
    if (actor && actor->action == Action::update) return "atomically updates";
    return "writes";
}

std::string storage_name(const Subject& subject) {
    const Storage storage = subject.storage.value_or(Storage{});
    switch (storage.kind) {
        case StorageKind::argument: return storage.name;
        case StorageKind::allocation: return allocation_name(storage);
        case StorageKind::device_variable: return "__device__ " + storage.name;
        case StorageKind::constant: return "__constant__ " + storage.name;
        case StorageKind::shared: return "__shared__ " + storage.name;
        case StorageKind::parameters: return "the kernel's parameters";
        case StorageKind::local: break;
    }
    return "its local arrays";
}

std::string element_name(const Subject& subject) {
    if (!subject.storage || !subject.element) return storage_name(subject);
    const Storage& storage = *subject.storage;
    if (storage.kind == StorageKind::argument) return element_name(storage.name, storage.shape, *subject.element);
    return fmt::format("element {} of {}", *subject.element, storage_name(subject));
}

std::string line_name(const SourceLine& line, const SourceLine& from) {
    if (line.line == 0) return "a line of a library";
    if (line.file == from.file) return fmt::format("line {}", line.line);
    return fmt::format("{}:{}", line.file, line.line);
}

}  // namespace kgrade
