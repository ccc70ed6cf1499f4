#include "problem/bound_arguments.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace kgrade {

Passing passing_of(const Argument& argument) {
    if (argument.kind == ArgumentKind::size || argument.kind == ArgumentKind::scalar) return Passing::value;
    if (argument.on_host) return Passing::host_array;
    return Passing::device_buffer;
}

BoundArguments::BoundArguments(const Assignment& assignment, const Sizes& sizes) {
    for (const Argument& argument : assignment.arguments) {
        BoundArgument bound{
            .name = argument.name,
            .kind = argument.kind,
            .passing = passing_of(argument),
            .type = argument.type,
            .shape = argument.shape_at(sizes),
        };
        if (argument.kind == ArgumentKind::size) {
            const double size[] = {static_cast<double>(sizes.at(argument.name))};
            bound.type = size_element_type;
            bound.host_bytes = Array::from_values(bound.type, {}, size).bytes;
        }
        arguments_.push_back(std::move(bound));
    }
}

std::size_t BoundArguments::place_of(std::string_view name) const {
    for (std::size_t place = 0; place < arguments_.size(); ++place) {
        if (arguments_[place].name == name) return place;
    }
    throw std::out_of_range(fmt::format("there is no argument '{}'", name));
}

std::uint64_t BoundArguments::total_elements() const {
    std::uint64_t total = 0;
    for (const BoundArgument& argument : arguments_) total += argument.count();
    return total;
}

void BoundArguments::load_scalars(const Arrays& inputs) {
    for (BoundArgument& argument : arguments_) {
        if (argument.kind == ArgumentKind::scalar) argument.host_bytes = inputs.at(argument.name).spelled_out().bytes;
    }
}

void BoundArguments::load_host_values(const Arrays& inputs) {
    load_scalars(inputs);
    for (BoundArgument& argument : arguments_) {
        if (argument.passing != Passing::host_array) continue;
        if (argument.has_values()) {
            argument.host_bytes = inputs.at(argument.name).spelled_out().bytes;
        } else {
            argument.host_bytes.assign(argument.bytes(), std::byte{});
        }
    }
}

std::vector<void*> BoundArguments::call_pointers() {
    std::vector<void*> pointers;
    for (BoundArgument& argument : arguments_) {
        if (argument.passing == Passing::value) {
            pointers.push_back(argument.host_bytes.data());
            continue;
        }
        if (argument.passing == Passing::host_array) {
            argument.address = reinterpret_cast<std::uint64_t>(argument.host_bytes.data());
        }
        pointers.push_back(&argument.address);
    }
    return pointers;
}

}  // namespace kgrade
