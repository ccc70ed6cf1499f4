#include "tuning/library.hpp"

#include "spec/settings.hpp"
#include "system/error.hpp"
#include "system/files.hpp"

namespace kgrade {

std::optional<Library> find_library(const Course& course, const Assignment& assignment) {
    const fs::path folder = course.reference_file(assignment.name).parent_path();
    const fs::path file = folder / "library.toml";
    Library library{folder / "library.cu"};
    if (!fs::exists(file) && !fs::exists(library.source)) return std::nullopt;
    const Setting settings = Setting::parse(read_file(file), file);
    settings.require_format(1);
    settings.allow_only({"format", "name", "link", "solves", "target", "extra_shapes"});
    if (!fs::exists(library.source)) throw InputError(file.string() + " has no library.cu beside it");
    library.name = settings.at("name").text();
    if (const auto solves = settings.find("solves")) library.solves = solves->flag();
    if (const auto target = settings.find("target")) library.target = target->number(0, 1000);
    if (const auto link = settings.find("link")) {
        for (const Setting& item : link->items()) library.link.push_back(item.text());
    }
    if (const auto shapes = settings.find("extra_shapes")) {
        for (const Setting& item : shapes->items()) {
            const std::string text = item.text();
            try {
                library.extra_shapes.push_back(assignment.parse_sizes(text));
            } catch (const InputError& error) {
                item.fail(error.what());
            }
        }
    }
    return library;
}

}  // namespace kgrade
