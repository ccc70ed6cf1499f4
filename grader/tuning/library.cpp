#include "tuning/library.hpp"

#include "spec/settings.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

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

}  // namespace

std::optional<Library> find_library(const Course& course, const Assignment& assignment) {
    const fs::path folder = course.reference_file(assignment.name).parent_path();
    const fs::path file = folder / "library.toml";
    Library library{.source = folder / "library.cu"};
    if (!fs::exists(file) && !fs::exists(library.source)) return std::nullopt;

    const Setting settings = Setting::parse(read_file(file), file);
    settings.require_format(1);
    settings.allow_only({"format", "name", "link", "solves", "target", "extra_shapes"});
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
    return library;
}

}  // namespace kgrade
