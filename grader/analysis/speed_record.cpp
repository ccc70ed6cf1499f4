#include "analysis/speed_record.hpp"

#include <algorithm>

#include "spec/settings.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

constexpr int handout_format = 1;
constexpr double billion = 1e9;

}  // namespace

SpeedRecord SpeedRecord::read(const Course& course) {
    SpeedRecord record;
    const fs::path file = course.handout_file();
    if (!fs::exists(file)) return record;
    const Setting root = Setting::parse(read_file(file), file);
    root.require_format(handout_format);
    if (!root.find("card")) return record;
    record.card.name = root.at("card").text();
    record.card.peak_bytes_per_second = billion * root.at("peak_gb_per_second").number(0, billion);
    record.card.peak_flops = billion * root.at("peak_gflop_per_second").number(0, billion);
    for (const Setting& time : root.at("reference_times").items()) {
        record.times.push_back({.assignment = time.at("assignment").text(),
                                .case_name = time.at("case").text(),
                                .milliseconds = time.at("milliseconds").number(0, billion)});
    }
    return record;
}

std::vector<ReferenceOnCard> SpeedRecord::references(const Assignment& assignment) const {
    std::vector<ReferenceOnCard> found;
    for (const ReferenceTime& time : times) {
        const auto listed = std::ranges::find(assignment.cases, time.case_name, &Case::name);
        if (time.assignment != assignment.name || listed == assignment.cases.end() || time.milliseconds <= 0) continue;
        found.push_back({assignment.name, assignment.describe(listed->sizes), time.milliseconds});
    }
    return found;
}

std::string SpeedRecord::text() const {
    TomlTable root;
    root.set_integer("format", handout_format);
    if (!times.empty()) {
        root.set_text("card", card.name);
        root.set_number("peak_gb_per_second", card.peak_bytes_per_second / billion);
        root.set_number("peak_gflop_per_second", card.peak_flops / billion);
        std::vector<TomlTable> entries;
        for (const ReferenceTime& time : times) {
            TomlTable& entry = entries.emplace_back();
            entry.set_text("assignment", time.assignment);
            entry.set_text("case", time.case_name);
            entry.set_number("milliseconds", time.milliseconds);
        }
        root.set_list("reference_times", entries);
    }
    return "# Written by kgrade handout.\n" + root.text();
}

}  // namespace kgrade
