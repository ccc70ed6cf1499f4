#include "analysis/speed_record.hpp"

#include <fmt/core.h>

#include "spec/settings.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

constexpr int handout_format = 1;

}  // namespace

fs::path handout_file(const Course& course) { return course.root / "handout.toml"; }

SpeedRecord SpeedRecord::read(const Course& course) {
    SpeedRecord record;
    const fs::path file = handout_file(course);
    if (!fs::exists(file)) return record;
    const Setting root = Setting::parse(read_file(file), file);
    root.require_format(handout_format);
    if (!root.find("card")) return record;
    record.card.name = root.at("card").text();
    record.card.peak_bytes_per_second = 1e9 * root.at("peak_gb_per_second").number(0, 1e9);
    record.card.peak_flops = 1e9 * root.at("peak_gflop_per_second").number(0, 1e9);
    for (const Setting& time : root.at("reference_times").items())
        record.times.push_back(
            {time.at("assignment").text(), time.at("case").text(), time.at("milliseconds").number(0, 1e9)});
    return record;
}

std::string SpeedRecord::text() const {
    std::string text = fmt::format("# Written by kgrade handout.\nformat = {}\n", handout_format);
    if (times.empty()) return text;
    text += fmt::format("card = {}\npeak_gb_per_second = {:.1f}\npeak_gflop_per_second = {:.1f}\nreference_times = [\n",
                        toml_string(card.name), card.peak_bytes_per_second / 1e9, card.peak_flops / 1e9);
    for (const ReferenceTime& time : times) {
        text += fmt::format("  {{ assignment = {}, case = {}, milliseconds = {:.6f} }},\n",
                            toml_string(time.assignment), toml_string(time.case_name), time.milliseconds);
    }
    return text + "]\n";
}

double SpeedRecord::milliseconds(const std::string& assignment, const std::string& case_name) const {
    for (const ReferenceTime& time : times) {
        if (time.assignment == assignment && time.case_name == case_name) return time.milliseconds;
    }
    return 0;
}

}  // namespace kgrade
