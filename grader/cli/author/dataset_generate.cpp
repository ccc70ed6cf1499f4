#include <fmt/core.h>

#include <cstdio>
#include <memory>
#include <optional>

#include "author/datasets/generate.hpp"
#include "cli/author/commands.hpp"
#include "problem/provenance.hpp"
#include "system/error.hpp"
#include "system/progress.hpp"
#include "system/text.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

struct DatasetGenerateRequest {
    std::string assignment;
    std::string only_case;
    std::string out;
    std::string device = "auto";
    bool full = false;
};

/// Empty if the file may be replaced.
std::optional<std::string> reason_to_keep(const fs::path& file) {
    try {
        if (provenance::is_generated(read_labels(file))) return std::nullopt;
        return "it holds data of your own";
    } catch (const ForeignDataset& error) {
        return "it may hold data of your own: " + error.reason();
    } catch (const InputError&) {
        return std::nullopt;  // Missing, or past saving.
    }
}

void require_room_for_all_elements(const fs::path& file, const Assignment& assignment, const Case& one) {
    std::uintmax_t needed = 0;
    for (const Argument& argument : assignment.arguments)
        needed += element_count(argument.shape_at(one.sizes)) * size_of(argument.type);

    fs::create_directories(file.parent_path());
    const std::uintmax_t available = fs::space(file.parent_path()).available;
    if (needed <= available) return;
    throw MachineError(fmt::format("{} would take {} MB, but the disk has {} MB free", file.string(), needed / mebibyte,
                                   available / mebibyte));
}

/// A large case can take minutes, so it shows its progress.
Dataset write_case(const fs::path& file, const Assignment& assignment, const Generator& generator, const Case& one,
                   bool full) {
    if (full) require_room_for_all_elements(file, assignment, one);
    Progress progress;
    const auto show = [&](const std::string& step, double share) {
        progress.show_share(fmt::format("{}/{}: {}", assignment.name, one.name, step), share);
    };
    Dataset dataset = full ? generator.generate_full(one, show) : generator.generate(one, show);
    if (full && one.scale != Scale::small) show("writing", 0);
    write_dataset(file, assignment, dataset);
    return dataset;
}

void generate_case(const DatasetGenerateRequest& request, const SubmissionJudge& judge, const Generator& generator,
                   const Case& one) {
    const Assignment& assignment = judge.assignment();
    fs::path file = judge.course().dataset_file(assignment.name, one.name);
    if (!request.out.empty()) file = fs::path(request.out) / assignment.name / file.filename();
    if (const std::optional<std::string> reason = reason_to_keep(file)) {
        fmt::print("{}: kept, since {}\n", shown_path(file), *reason);
        return;
    }

    const Dataset dataset = write_case(file, assignment, generator, one, request.full);
    fmt::print("{}: from {}\n", shown_path(file), dataset.provenance.at(provenance::expected_from));
    std::fflush(stdout);
}

int run_dataset_generate(const DatasetGenerateRequest& request, const std::string& course_folder) {
    const Course course = Course::locate(course_folder);
    std::vector<std::string> public_case_names;
    bool found_a_case = false;
    for (const std::string& name : chosen_assignments(course, request.assignment)) {
        const Assignment assignment = course.assignment(name);
        std::vector<Case> chosen;
        for (const Case& one : assignment.cases) {
            if (one.hidden) continue;
            public_case_names.push_back(one.name);
            if (request.only_case.empty() || one.name == request.only_case) chosen.push_back(one);
        }
        if (chosen.empty()) continue;

        found_a_case = true;
        const SubmissionJudge judge(course, name, parse_device_choice(request.device));
        const Generator generator(judge);
        for (const Case& one : chosen) generate_case(request, judge, generator, one);
    }
    if (!found_a_case) {
        throw InputError(fmt::format("there is no public case '{}'; {}", request.only_case,
                                     suggest(request.only_case, public_case_names)));
    }
    return exit_done;
}

}  // namespace

void add_dataset_generate_command(Options& program, Options& dataset) {
    const auto request = std::make_shared<DatasetGenerateRequest>();
    dataset.command("generate", "Write the public cases from the reference solution, checked against the oracle")
        .text("-a,--assignment", request->assignment, "NAME", "Only this assignment or lab")
        .text("--case", request->only_case, "NAME", "Only this case")
        .flag("--full", request->full, "Write every case whole, which can take gigabytes each")
        .text("--out", request->out, "DIR", "Write under DIR instead of the course's datasets folder")
        .device(request->device, "Where large cases run; with cpu they come from the oracle")
        .action([request, &program] { return run_dataset_generate(*request, program.course()); });
}

}  // namespace kgrade
