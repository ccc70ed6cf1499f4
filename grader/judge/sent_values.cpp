#include "judge/sent_values.hpp"

#include <cstdint>
#include <cstring>
#include <unordered_set>
#include <vector>

namespace kgrade {
namespace {

using BitPatterns = std::unordered_set<std::uint64_t>;

template <class Visitor>
void for_each_pattern(std::span<const std::byte> bytes, std::size_t element_bytes, Visitor visit) {
    for (std::size_t at = 0; at + element_bytes <= bytes.size(); at += element_bytes) {
        std::uint64_t pattern = 0;
        std::memcpy(&pattern, &bytes[at], element_bytes);
        visit(pattern);
    }
}

void leave_out(BitPatterns& values, std::span<const std::byte> bytes, std::size_t element_bytes) {
    if (!values.empty()) for_each_pattern(bytes, element_bytes, [&](std::uint64_t pattern) { values.erase(pattern); });
}

/// The different values of `output` that no input has.
BitPatterns computed_values(const Array& output, const Arrays& inputs) {
    const std::size_t element_bytes = size_of(output.type);
    BitPatterns values(output.count());
    for_each_pattern(output.bytes, element_bytes, [&](std::uint64_t pattern) { values.insert(pattern); });
    for (const auto& input : inputs) leave_out(values, input.second.spelled_out().bytes, element_bytes);
    return values;
}

std::vector<std::byte> doubles_as_floats(std::span<const std::byte> bytes) {
    std::vector<double> doubles(bytes.size() / sizeof(double));
    for (std::size_t at = 0; at < doubles.size(); ++at) doubles[at] = load_element<double>(bytes.data(), at);
    return Array::from_values(ElementType::float32, {static_cast<std::int64_t>(doubles.size())}, doubles).bytes;
}

}  // namespace

bool outputs_were_sent(const Arrays& outputs, std::span<const std::byte> sent, const Arrays& inputs,
                       std::span<const std::byte> sent_before) {
    for (const auto& [name, output] : outputs) {
        const std::size_t element_bytes = size_of(output.type);
        BitPatterns values = computed_values(output, inputs);
        leave_out(values, sent_before, element_bytes);

        const std::size_t computed = values.size();
        leave_out(values, sent, element_bytes);
        if (2 * values.size() < computed) return true;
    }
    return false;
}

bool outputs_were_read_back(const Arrays& outputs, std::span<const std::byte> read_back, const Arrays& inputs) {
    std::size_t computed = 0;
    std::size_t missing = 0;
    for (const auto& [name, output] : outputs) {
        const std::size_t element_bytes = size_of(output.type);
        const std::uint32_t poison[] = {poison_word_for(element_bytes), poison_word_for(element_bytes)};
        BitPatterns values = computed_values(output, inputs);
        values.erase(0);
        leave_out(values, std::as_bytes(std::span(poison)), element_bytes);

        computed += values.size();
        leave_out(values, read_back, element_bytes);
        if (output.type == ElementType::float32 && !values.empty()) {
            leave_out(values, doubles_as_floats(read_back), element_bytes);
        }
        missing += values.size();
    }
    return 2 * missing <= computed;
}

}  // namespace kgrade
