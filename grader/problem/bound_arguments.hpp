// How `solve` gets its arguments. The judge, the timer, the oracle and the handout's program all go by this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "dataset/dataset.hpp"
#include "spec/assignment.hpp"

namespace kgrade {

enum class Passing {
    device_buffer,  ///< A pointer to device memory.
    host_array,     ///< A pointer to host memory.
    value,          ///< A size or a scalar.
};

Passing passing_of(const Argument& argument);

/// One argument at known sizes.
struct BoundArgument {
    std::string name;
    ArgumentKind kind = ArgumentKind::input;
    Passing passing = Passing::device_buffer;
    ElementType type = ElementType::float32;
    Shape shape;
    /// Of a value or a host array. A size has them from the start, and the others after `load_host_values`.
    std::vector<std::byte> host_bytes;
    /// What an array is passed as in this process. Whoever allocates a device buffer sets it.
    std::uint64_t address = 0;

    [[nodiscard]] bool on_device() const { return passing == Passing::device_buffer; }
    [[nodiscard]] bool is_output() const { return kgrade::is_output(kind); }
    /// Whether a case's inputs hold its values. An in/out array has values, and is an output too.
    [[nodiscard]] bool has_values() const { return kgrade::has_values(kind); }
    [[nodiscard]] std::uint64_t count() const { return element_count(shape); }
    [[nodiscard]] std::uint64_t bytes() const { return count() * size_of(type); }
};

/// All of an assignment's arguments at known sizes, in `solve`'s order.
class BoundArguments {
public:
    BoundArguments() = default;
    /// Throws an InputError if an array has no shape at these sizes.
    BoundArguments(const Assignment& assignment, const Sizes& sizes);

    [[nodiscard]] auto begin() const { return arguments_.begin(); }
    [[nodiscard]] auto end() const { return arguments_.end(); }
    [[nodiscard]] auto begin() { return arguments_.begin(); }
    [[nodiscard]] auto end() { return arguments_.end(); }
    [[nodiscard]] std::size_t place_of(std::string_view name) const;
    [[nodiscard]] const BoundArgument& at(std::string_view name) const { return arguments_[place_of(name)]; }

    [[nodiscard]] std::uint64_t total_elements() const;

    void load_scalars(const Arrays& inputs);
    /// Takes the scalars and the host arrays from `inputs`, and makes room for the outputs in host memory. Filling the
    /// device buffers is the caller's work.
    void load_host_values(const Arrays& inputs);

    /// What `kgrade_call` takes: a pointer to each argument. They hold until the next `load_host_values`.
    [[nodiscard]] std::vector<void*> call_pointers();

private:
    std::vector<BoundArgument> arguments_;
};

}  // namespace kgrade
