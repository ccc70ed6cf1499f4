#include "tuning/library.hpp"

#include <algorithm>

#include "spec/settings.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Only to catch a slip of the pen.
constexpr double highest_target = 1000;

Sizes sizes_in(const Setting& item, const Assignment& assignment) {
    const std::string text = item.text();
    try {
        return assignment.parse_sizes(text);
    } catch (const InputError& error) {
        item.fail(error.what());
    }
}

NarrowTarget narrow_target_in(const Setting& item, const Assignment& assignment, const Library& library) {
    item.allow_only({"card", "shape", "target"});
    NarrowTarget narrow{.target = item.at("target").number(0, highest_target)};
    if (const auto card = item.find("card")) narrow.card = card->text();
    const auto shape = item.find("shape");
    if (!shape) return narrow;

    narrow.shape = sizes_in(*shape, assignment);
    const auto is_timed_there = [&](const Case& one) {
        return one.scale == Scale::timed && !one.hidden && one.sizes == narrow.shape;
    };
    const bool is_extra = std::ranges::count(library.extra_shapes, *narrow.shape) > 0;
    if (!is_extra && std::ranges::none_of(assignment.cases, is_timed_there)) {
        shape->fail("bench does not time this shape; give that of a public timed case, or one of extra_shapes");
    }
    return narrow;
}

}  // namespace

double Library::target_for(const std::string& card_name, const Sizes& sizes) const {
    double highest = target;
    for (const NarrowTarget& narrow : narrow_targets) {
        const bool holds = contains(card_name, narrow.card) && (!narrow.shape || narrow.shape == sizes);
        if (holds) highest = std::max(highest, narrow.target);
    }
    return highest;
}

std::optional<Library> find_library(const Course& course, const Assignment& assignment) {
    const fs::path folder = course.reference_file(assignment.name).parent_path();
    const fs::path file = folder / "library.toml";
    Library library{.source = folder / "library.cu"};
    if (!fs::exists(file) && !fs::exists(library.source)) return std::nullopt;

    const Setting settings = Setting::parse(read_file(file), file);
    settings.require_format(1);
    settings.allow_only({"format", "name", "link", "solves", "target", "targets", "extra_shapes"});
    if (!fs::exists(library.source)) throw InputError(file.string() + " has no library.cu beside it");

    library.name = settings.at("name").text();
    if (const auto solves = settings.find("solves")) library.solves = solves->flag();
    if (const auto target = settings.find("target")) library.target = target->number(0, highest_target);
    if (const auto link = settings.find("link")) {
        for (const Setting& item : link->items()) library.link.push_back(item.text());
    }
    if (const auto shapes = settings.find("extra_shapes")) {
        for (const Setting& item : shapes->items()) library.extra_shapes.push_back(sizes_in(item, assignment));
    }
    if (const auto targets = settings.find("targets")) {
        for (const Setting& item : targets->items()) {
            library.narrow_targets.push_back(narrow_target_in(item, assignment, library));
        }
    }
    return library;
}

}  // namespace kgrade
