#include "compile/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compile/entry_point.hpp"
#include "compile/live_code.hpp"
#include "ptx/merge.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr const char* sources_from_build = "../src/graded/";

/// A .cpp file with a launch in it is meant for nvcc's -x cu.
bool is_cuda_source(const fs::path& file, const std::string& text) {
    return file.extension() == ".cu" || (file.extension() != ".c" && contains(live_code(text), "<<<"));
}

/// Pragmas alone mean the same on one thread, so only the header asks for OpenMP.
bool uses_openmp(const Submission& program) {
    const auto includes_header = [](const auto& file) {
        return contains_any(live_code(file.second), {"<omp.h>", "\"omp.h\""});
    };
    return std::ranges::any_of(program.headers, includes_header);
}

}  // namespace

Units::Units(const Submission& submission, fs::path folder) : submission_(submission), folder_(std::move(folder)) {
    for (const std::string& unit : submission.units) {
        const bool is_cuda = is_cuda_source(unit, submission.headers.at(unit));
        if (!is_cuda || !cuda_.empty()) others_.push_back(unit);
        if (is_cuda) cuda_.push_back(unit);
    }
}

std::string Units::in_entry_point() const { return cuda_.empty() ? submission_.built_name() : cuda_.front(); }

std::vector<fs::path> Units::wrappers() const {
    std::vector<fs::path> files;
    for (const std::string& unit : others_) {
        const char* extension = unit.ends_with(".c") ? ".c" : ".cpp";
        if (std::ranges::count(cuda_, unit) > 0) extension = ".cu";
        files.emplace_back(fmt::format("unit{}{}", files.size(), extension));
    }
    return files;
}

void Units::lay_out() const {
    const fs::path copies = fs::path(sources_from_build) / "submission";
    // __FILE__ then reads as its author wrote it.
    std::string options = fmt::format("-Xcompiler=-fmacro-prefix-map={}/=\n", copies.string());
    std::string objects = "\n";
    // A program of one's own gets what its makefile would have asked for. A graded one has the handout's flags.
    if (!submission_.units.empty()) {
        options += own_program_options();
        if (uses_openmp(submission_)) {
            options += "-Xcompiler=-fopenmp\n";
            objects += "--no-as-needed -lgomp\n";
        }
    }
    if (share_device_code()) options += "-rdc=true\n";
    for (const std::string& folder : submission_.include_folders) {
        if (fs::path(folder).is_relative()) fs::create_directories(folder_ / "src/graded/submission" / folder);
        options += fmt::format("-I \"{}\"\n", (copies / folder).lexically_normal().string());
    }
    write_file(folder_ / "build/options.txt", options);

    const std::vector<fs::path> files = wrappers();
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::string text = unit_source(fs::path("submission") / others_[i], submission_);
        write_file(folder_ / "src/graded" / files[i], text);
        objects += files[i].stem().string() + ".o\n";
    }
    write_file(folder_ / "build/objects.txt", objects);
}

Finished Units::compile(const Ninja& ninja) const {
    Finished all;
    for (const fs::path& file : wrappers()) {
        write_file(folder_ / "build/unit.txt", fmt::format("{}{}\n", sources_from_build, file.string()));
        const std::string earlier = all.output;
        all = ninja("graded/unit");
        all.output.insert(0, earlier);
        if (!all.ending.succeeded()) break;
    }
    return all;
}

Finished Units::link_device_code(int architecture, const Ninja& ninja) const {
    const fs::path build = folder_ / "build";
    std::vector<std::string> modules{read_file(build / "entry.ptx")};
    for (fs::path file : wrappers()) {
        if (file.extension() == ".cu") modules.push_back(read_file(build / file.replace_extension(".ptx")));
    }
    write_file(build / "variant.ptx", ptx::merge(modules));
    write_file(build / "variant.txt", fmt::format("-cubin -arch=sm_{} -lineinfo -Xptxas=-v\n", architecture));
    return ninja("graded/assembled");
}

bool Units::is_registration(const std::string& symbol) { return symbol.starts_with("__cudaRegisterLinkedBinary"); }

}  // namespace kgrade
