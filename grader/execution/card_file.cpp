#include "execution/card_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "device/card_limits.hpp"
#include "protocol/address_space.hpp"
#include "spec/settings.hpp"

namespace kgrade {
namespace {

constexpr int card_format = 1;

/// The bounds are far outside any card's, and catch a figure in the wrong unit.
template <class Value>
struct CardKey {
    const char* name;
    Value CardDescription::*field;
    Value least;
    Value most;
};

#define KGRADE_CARD_KEY(field, least, most) \
    { #field, &CardDescription::field, least, most }

constexpr CardKey<int> reported_keys[] = {
    KGRADE_CARD_KEY(architecture, 50, 999),
    KGRADE_CARD_KEY(multiprocessors, 1, 4096),
    KGRADE_CARD_KEY(threads_per_multiprocessor, max_block_threads, 16384),
    KGRADE_CARD_KEY(blocks_per_multiprocessor, 1, 1024),
    KGRADE_CARD_KEY(shared_per_multiprocessor, default_shared_per_block, 1 << 24),
    KGRADE_CARD_KEY(shared_reserved_per_block, 0, 16384),
    KGRADE_CARD_KEY(l2_bytes, 65536, INT32_MAX),
};

constexpr CardKey<double> measured_keys[] = {
    KGRADE_CARD_KEY(clock_ghz, 0.1, 10),
    KGRADE_CARD_KEY(float32_lanes, 1, 4096),
    KGRADE_CARD_KEY(float64_lanes, 0.1, 4096),
    KGRADE_CARD_KEY(half_tensor_lanes, 0, 1e5),
    KGRADE_CARD_KEY(shared_bytes_per_cycle, 1, 4096),
    KGRADE_CARD_KEY(dram_read_gbs, 5, 1e5),
    KGRADE_CARD_KEY(dram_write_gbs, 5, 1e5),
    KGRADE_CARD_KEY(dram_copy_gbs, 5, 1e5),
    KGRADE_CARD_KEY(l2_read_gbs, 10, 1e6),
    KGRADE_CARD_KEY(shared_latency_cycles, 1, 1e4),
    KGRADE_CARD_KEY(l1_latency_cycles, 1, 1e4),
    KGRADE_CARD_KEY(l2_latency_cycles, 1, 1e4),
    KGRADE_CARD_KEY(dram_latency_cycles, 1, 1e4),
    KGRADE_CARD_KEY(block_start_cycles, 1, 1e4),
    KGRADE_CARD_KEY(launch_microseconds, 0.01, 1e3),
    KGRADE_CARD_KEY(same_address_atomic_ns, 0.01, 1e3),
};

#undef KGRADE_CARD_KEY

std::vector<std::string> description_keys() {
    std::vector<std::string> keys{"label"};
    for (const auto& key : reported_keys) keys.emplace_back(key.name);
    for (const auto& key : measured_keys) keys.emplace_back(key.name);
    return keys;
}

CardDescription read_description(const Setting& root) {
    CardDescription card{.name = root.find("label").value_or(root.at("name")).text()};
    for (const auto& key : reported_keys)
        card.*key.field = static_cast<int>(root.at(key.name).integer(key.least, key.most));
    for (const auto& key : measured_keys) card.*key.field = root.at(key.name).number(key.least, key.most);
    return card;
}

ReferenceOnCard read_reference(const Setting& entry) {
    constexpr double least_milliseconds = 1e-6;
    constexpr double most_milliseconds = 1e9;
    entry.allow_only({"assignment", "sizes", "milliseconds", "source"});
    ReferenceOnCard reference{.assignment = entry.at("assignment").text(),
                              .sizes = entry.at("sizes").text(),
                              .milliseconds = entry.at("milliseconds").number(least_milliseconds, most_milliseconds)};
    if (const auto source = entry.find("source")) reference.source = source->text();
    return reference;
}

Card read_reported(const Setting& root) {
    std::vector<int> attributes(attribute_count);
    for (const Setting& entry : root.at("attributes").items()) {
        const std::int64_t number = entry.at("number").integer(1, INT32_MAX);
        const auto value = static_cast<int>(entry.at("value").integer(INT32_MIN, INT32_MAX));
        // A later kgrade may record more.
        if (number < attribute_count) attributes[number] = value;
    }
    const std::uint64_t memory_bytes = root.at("memory_bytes").integer(1, device_range_bytes);
    Card card = card_from_attributes(root.at("name").text(), memory_bytes, std::move(attributes));
    if (!can_run_kernels(limits_of(card))) {
        root.at("attributes").fail("no card has these limits; get this file from the handout again");
    }
    return card;
}

/// A measurement is not worth more digits than these.
double to_four_digits(double value) { return std::stod(fmt::format("{:.4g}", value)); }

std::string description_text(const CardDescription& card) {
    TomlTable reported;
    for (const auto& key : reported_keys) reported.set_integer(key.name, card.*key.field);
    TomlTable measured;
    for (const auto& key : measured_keys) measured.set_number(key.name, to_four_digits(card.*key.field));
    return "\n# As the driver reports them.\n" + reported.text() +
           "\n# Measured by kgrade calibrate. Lanes are multiply-adds in a cycle of one multiprocessor.\n" +
           measured.text();
}

std::string references_text(const std::vector<ReferenceOnCard>& references) {
    std::vector<TomlTable> entries;
    for (const ReferenceOnCard& reference : references) {
        TomlTable& entry = entries.emplace_back();
        entry.set_text("assignment", reference.assignment);
        entry.set_text("sizes", reference.sizes);
        entry.set_number("milliseconds", to_four_digits(reference.milliseconds));
        if (!reference.source.empty()) entry.set_text("source", reference.source);
    }
    TomlTable table;
    table.set_list("references", entries);
    return "\n" + table.text();
}

std::string attributes_text(const Card& card) {
    std::vector<TomlTable> entries;
    for (std::size_t number = 1; number < card.attributes.size(); ++number) {
        if (card.attributes[number] == 0) continue;
        TomlTable& entry = entries.emplace_back();
        entry.set_integer("number", static_cast<std::int64_t>(number));
        entry.set_integer("value", card.attributes[number]);
    }
    TomlTable table;
    table.set_integer("memory_bytes", static_cast<std::int64_t>(card.memory_bytes));
    table.set_list("attributes", entries);
    return table.text();
}

}  // namespace

CardFile CardFile::read(const fs::path& file) {
    const Setting root = Setting::parse(read_file(file), file);
    root.require_format(card_format);
    std::vector<std::string> keys = description_keys();
    const bool is_described =
        std::ranges::any_of(keys, [&](const std::string& key) { return root.find(key).has_value(); });
    keys.insert(keys.end(), {"format", "name", "references", "memory_bytes", "attributes"});
    root.allow_only(keys);

    CardFile card{.model = root.at("name").text()};
    if (root.find("attributes")) card.reported = read_reported(root);
    if (is_described || !card.reported) card.description = read_description(root);
    if (const auto list = root.find("references")) {
        for (const Setting& entry : list->items()) card.references.push_back(read_reference(entry));
    }
    return card;
}

std::string CardFile::text() const {
    TomlTable head;
    head.set_integer("format", card_format);
    head.set_text("name", model);
    if (description && description->name != model) head.set_text("label", description->name);
    std::string all = head.text();
    if (description) all += description_text(*description);
    if (!references.empty()) all += references_text(references);
    if (!reported) return all;
    if (description) all += "\n# For the emulator.\n";
    return "# Written by kgrade handout: the grading card, by the numbers of cudaDeviceAttr.\n" + all +
           attributes_text(*reported);
}

std::string reported_card_text(const Card& card) { return CardFile{.model = card.name, .reported = card}.text(); }

}  // namespace kgrade
