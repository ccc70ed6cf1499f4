#include "compile/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "compile/blame.hpp"
#include "compile/build_log.hpp"
#include "compile/cache.hpp"
#include "compile/diagnostics.hpp"
#include "compile/entry_point.hpp"
#include "compile/libwb.hpp"
#include "compile/limits.hpp"
#include "compile/misfits.hpp"
#include "compile/missing_symbols.hpp"
#include "compile/newer_card.hpp"
#include "compile/units.hpp"
#include "compile/vendor_libraries.hpp"
#include "protocol/submission_root.hpp"
#include "result/staff_code_error.hpp"
#include "sandbox/limits.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/health.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Options for the linker, as student_template/graded/meson.build names the file.
constexpr const char* unsupported_calls_file = "build/unsupported.txt";
/// Options for nvcc, likewise.
constexpr const char* variant_file = "build/variant.txt";

Build refused(Finding finding) { return {.findings = {std::move(finding)}}; }

/// Empty if the compiler did not get as far as listing them.
std::string included_files(const fs::path& folder) {
    const fs::path list = folder / "build/includes.txt";
    return fs::exists(list) ? read_file(list) : "";
}

/// Thrust and CUB are judged by the kernels that are launched. Only where their host code cannot be linked does the
/// include list have to tell.
bool includes_forbidden_library(const fs::path& folder, const Assignment& assignment) {
    if (!assignment.allowed_libraries.empty()) return false;
    return contains_any(included_files(folder), {"/thrust/", "/cub/"});
}

/// A call that the runtime lacks may never be reached, so it is linked to a function that reports it if it is.
void redirect_missing_calls(const fs::path& folder, const std::vector<MissingSymbol>& missing) {
    std::string options;
    for (const MissingSymbol& symbol : missing) {
        const char* target = Units::is_registration(symbol.name) ? "kgrade_register_unit" : "kgrade_unsupported_call";
        options += fmt::format("--defsym={}={}\n", symbol.name, target);
    }
    write_file(folder / unsupported_calls_file, options);
}

std::uint64_t largest_file_in(const fs::path& folder) {
    std::uint64_t largest = 0;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) largest = std::max<std::uint64_t>(largest, entry.file_size());
    }
    return largest;
}

/// The compiler's errors, unless it only gave up, or named no line, at a limit.
std::vector<Finding> causes_of_failure(const fs::path& folder, const Finished& ninja, std::vector<Finding> findings) {
    const bool at_students_line = has_error(findings) && findings.front().where.line != 0;
    if (at_students_line && findings.front().cause != Cause::build_failed) {
        require_real_headers(findings, included_files(folder));
        return findings;
    }
    if (const std::optional<Finding> limit = exceeded_limit(ninja, largest_file_in(folder))) return {*limit};
    if (has_error(findings)) return findings;
    return {unexplained_failure(ninja.output)};
}

Finding failure_of_device_link(const std::string& log) {
    const std::vector<MissingSymbol> missing = missing_device_symbols(log);
    return missing.empty() ? unexplained_failure(log) : finding_for(missing.front());
}

/// So that its author learns what to do with a whole program.
void point_at_main(std::vector<Finding>& findings, const Assignment& assignment, const Submission& submission) {
    const SourceLine main = submission.line_that_defines("main");
    if (findings.front().cause != Cause::solve_missing || main.line == 0) return;
    findings.push_back({.cause = Cause::main_without_solve, .evidence = Quote{assignment.signature()}, .where = main});
}

std::string read_ptx(const fs::path& build, const char* file) {
    return replace_all(read_file(build / file), build.string() + "/../src/graded/submission/", submission_root);
}

Program built_program(const std::shared_ptr<TemporaryFolder>& folder, const std::string& log, bool has_main) {
    const fs::path build = folder->path() / "build";
    Program program{.executable = build / "graded/program",
                    .ptx = read_ptx(build, "entry.ptx"),
                    .resources = log,
                    .folder = folder,
                    .has_main = has_main};
    for (const auto& entry : fs::directory_iterator(build)) {
        if (entry.path().extension() == ".cubin") program.cubin = read_file(entry.path());
    }
    fs::permissions(program.executable, fs::perms::owner_all);
    return program;
}

StaffCodeError<InputError> error_in_staff_code(const fs::path& main_file, Finding error, const Assignment& assignment) {
    error.function = assignment.function;
    const bool in_header = error.where.line != 0 && fs::exists(main_file.parent_path() / error.where.file);
    std::string place = (in_header ? main_file.parent_path() / error.where.file : main_file).string();
    if (error.where.line != 0) place += fmt::format(":{}", error.where.line);
    if (error.cause == Cause::supplied_file_error) error.cause = Cause::compiler_error;
    return {place, std::move(error)};
}

void store_program(const Program& program, const fs::path& folder) {
    fs::copy_file(program.executable, folder / "program");
    write_file(folder / "ptx", program.ptx);
    write_file(folder / "cubin", program.cubin);
    write_file(folder / "resources", program.resources);
}

Program stored_program(const fs::path& folder) {
    return {.executable = folder / "program",
            .ptx = read_file(folder / "ptx"),
            .cubin = read_file(folder / "cubin"),
            .resources = read_file(folder / "resources")};
}

}  // namespace

Builder::Builder(Toolchain toolchain, int architecture, std::vector<fs::path> unreadable,
                 std::optional<int> course_architecture, StaffFiles staff_files)
    : toolchain_(std::move(toolchain)),
      architecture_(architecture),
      course_architecture_(course_architecture.value_or(architecture)),
      unreadable_(std::move(unreadable)),
      template_(toolchain_, architecture),
      staff_files_(std::move(staff_files)),
      fingerprint_(template_.key() + staff_files_.digest()) {
    if (!toolchain_.supports(architecture)) {
        throw MachineError(fmt::format("CUDA {} cannot compile for sm_{}; it knows sm_{} to sm_{}",
                                       toolchain_.cuda_version, architecture, toolchain_.architectures.front(),
                                       toolchain_.architectures.back()));
    }
    configured_ = template_.folder();
}

Build Builder::build(const Assignment& assignment, const Submission& submission) const {
    if (submission.oversized) return refused(over_limit(Cause::source_size_limit, source_limit));
    Submission completed = staff_files_.completed(submission);
    if (is_libwb_program(completed, assignment)) {
        if (!assignment.libwb)
            return refused({.cause = Cause::libwb_layout_missing, .evidence = Quote{assignment.signature()}});
        completed.has_main = true;
        completed.macros.push_back({.name = "KGRADE_JUDGES_LIBWB", .value = "1"});
    }
    Build build = build_completed(assignment, completed);
    for (Finding& warning : staff_files_.changed_copies(submission)) build.findings.push_back(std::move(warning));
    for (Finding& warning : staff_files_.stand_ins(submission)) build.findings.push_back(std::move(warning));
    return build;
}

Build Builder::build_own(const Submission& program) const {
    Assignment unlimited;
    unlimited.allowed_libraries = {"thrust", "cub"};
    unlimited.limits.device_memory_mb = std::numeric_limits<int>::max();
    return build_completed(unlimited, program);
}

Build Builder::build_completed(const Assignment& assignment, const Submission& submission) const {
    std::shared_ptr<TemporaryFolder> folder;
    const auto attempt_afresh = [&] {
        folder.reset();
        folder = std::make_shared<TemporaryFolder>();
        return attempt(assignment, submission, folder);
    };
    const auto vouch_for_machine = [&](const Finished& failed) {
        require_sound_machine(assignment, failed);
        require_sound_staff_files(assignment);
    };
    Build build = settled_attempt(attempt_afresh, vouch_for_machine).build;

    std::vector<Finding>& findings = build.findings;
    if (!build.program) {
        require_healthy_machine();
        require_sound_staff_files(assignment);
        if (auto needed = needed_card(folder->path(), findings.front())) findings.insert(findings.begin(), *needed);
        point_at_main(findings, assignment, submission);
        return build;
    }
    if (auto left_out = code_left_out(submission, architecture_)) findings.push_back(*left_out);
    if (auto too_new = too_new_for_course(assignment, submission, *build.program)) findings.push_back(*too_new);
    return build;
}

Program Builder::build_trusted(const Assignment& assignment, const fs::path& file) const {
    const Submission submission = Submission::load(file);
    const std::string key = digest_of({fingerprint(), EntryPoint(assignment).source(""), submission.digest()}).hex();
    const auto build_into = [&](const fs::path& folder) {
        const Build built = build(assignment, submission);
        for (const Finding& finding : built.findings) {
            if (finding.severity == Severity::warning) continue;
            throw error_in_staff_code(file, finding, assignment);
        }
        store_program(*built.program, folder);
    };
    Program program = stored_program(cached_folder("programs", key, build_into));
    program.has_main = is_libwb_program(staff_files_.completed(submission), assignment);
    return program;
}

std::optional<Program> Builder::unoptimised(const Program& built) const {
    // The name of a kernel in an anonymous namespace depends on the source's path, so no other folder will do.
    if (!built.folder) return std::nullopt;
    const fs::path& folder = built.folder->path();
    write_file(folder / variant_file, fmt::format("-ptx -arch=compute_{} -Xcicc -O0\n", architecture_));
    if (!run_ninja(folder, "graded/variant").ending.succeeded()) return std::nullopt;
    Program program = built;
    program.ptx = read_ptx(folder / "build", "graded/variant");
    return program;
}

std::optional<std::string> Builder::resources_for(const Program& built, int architecture) const {
    if (!built.folder || architecture < architecture_ || !toolchain_.supports(architecture)) return std::nullopt;
    const fs::path& folder = built.folder->path();
    write_file(folder / "build/variant.ptx", built.ptx);
    write_file(folder / variant_file, fmt::format("-cubin -arch={} -Xptxas=-v\n", architecture_name(architecture)));
    Finished ninja = run_ninja(folder, "graded/assembled");
    if (!ninja.ending.succeeded()) return std::nullopt;
    return std::move(ninja.output);
}

void Builder::locate(const Program& program, const std::vector<Finding*>& findings) const {
    constexpr std::size_t most_lookups = 40;
    std::map<std::uint64_t, SourceLine> lines;
    const auto look_up = [&](std::uint64_t site, SourceLine& place) {
        if (site == 0 || place.line != 0) return;
        if (!lines.contains(site) && lines.size() < most_lookups) lines[site] = line_at(program, site);
        if (lines.contains(site)) place = lines[site];
    };
    for (Finding* finding : findings) {
        look_up(std::exchange(finding->host_site, 0), finding->where);
        look_up(std::exchange(finding->related_host_site, 0), finding->related);
        std::optional<Storage>& storage = finding->subject.storage;
        if (storage) look_up(std::exchange(storage->host_site, 0), storage->made_at);
        auto* unset = finding->evidence.find<UnsetValue>();
        if (unset != nullptr) look_up(std::exchange(unset->host_site, 0), unset->made_at);
    }
}

BuildAttempt Builder::attempt(const Assignment& assignment, const Submission& submission,
                              const std::shared_ptr<TemporaryFolder>& folder) const {
    lay_out(folder->path(), assignment, submission);
    const Units units(submission, folder->path());
    const auto run_target = [&](const char* target) { return run_ninja(folder->path(), target); };
    Finished ninja = units.compile(run_target);
    if (ninja.ending.succeeded()) {
        const std::string of_other_units = std::move(ninja.output);
        ninja = run_ninja(folder->path());
        ninja.output.insert(0, of_other_units);
    }
    const std::string log = ninja.output;
    std::vector<Finding> findings = compiler_findings(log, assignment, submission);
    // The later lines of a #pragma message are printed as they stand, and may read like an error.
    if (ninja.ending.succeeded() && has_error(findings)) findings.clear();

    std::vector<MissingSymbol> missing;
    if (!ninja.ending.succeeded() && !has_error(findings)) missing = missing_symbols(log);
    if (!missing.empty()) {
        const bool is_users_own = !submission.units.empty();
        for (const MissingSymbol& symbol : missing) {
            if (Units::is_registration(symbol.name)) continue;
            findings.push_back(is_users_own ? finding_in_own_program(symbol) : finding_for(symbol));
        }
        if (has_error(findings)) {
            name_misfit(findings, assignment, submission);
            return {{.findings = findings}, ninja};
        }
        if (includes_forbidden_library(folder->path(), assignment)) {
            return {refused({.cause = Cause::forbidden_thrust_or_cub}), ninja};
        }
        redirect_missing_calls(folder->path(), missing);
        ninja = run_ninja(folder->path());
    }
    if (!ninja.ending.succeeded()) {
        name_misfit(findings, assignment, submission);
        return {{.findings = causes_of_failure(folder->path(), ninja, std::move(findings))}, ninja};
    }

    const auto allowed_mb = static_cast<std::uint64_t>(assignment.limits.device_memory_mb);
    if (device_variable_bytes(log) / mebibyte > allowed_mb) {
        return {refused(over_limit(Cause::device_variables_limit, allowed_mb * mebibyte)), ninja};
    }
    Program program = built_program(folder, log, submission.has_main);
    if (units.share_device_code()) {
        ninja = units.link_device_code(architecture_, run_target);
        if (!ninja.ending.succeeded()) return {refused(failure_of_device_link(ninja.output)), ninja};
        program.ptx = read_ptx(folder->path() / "build", "variant.ptx");
        program.cubin = read_file(folder->path() / "build/graded/assembled");
        program.resources = ninja.output;
    }
    return {{.program = std::move(program), .findings = std::move(findings)}, ninja};
}

void Builder::name_misfit(std::vector<Finding>& findings, const Assignment& assignment,
                          const Submission& submission) const {
    const auto first = std::ranges::find(findings, Severity::error, &Finding::severity);
    if (first == findings.end()) return;
    if (auto misfit = misfit_behind(*first, submission, staff_files_, assignment.function)) findings = {*misfit};
}

void Builder::lay_out(const fs::path& folder, const Assignment& assignment, const Submission& submission) const {
    // A class takes hours, in which the cache may be cleaned.
    const fs::path configured = template_.folder();
    const fs::path sources = folder / "src/graded";
    const Units units(submission, folder);
    const fs::path copies = "submission";
    write_file(sources / "entry.cu", EntryPoint(assignment).source(copies / units.in_entry_point(), submission));
    submission.write_for_compiler(sources / copies / submission.built_name());
    units.lay_out();
    fs::copy(configured / "src/graded/stand_ins", sources / "stand_ins", fs::copy_options::recursive);
    // Under another name, Ninja does not try to have Meson write it again.
    write_file(folder / "build/submission.ninja", read_file(configured / "build/build.ninja"));
    write_file(folder / unsupported_calls_file, "\n");
}

Finished Builder::run_ninja(const fs::path& folder, const char* target) const {
    const std::vector<std::string> arguments{toolchain_.ninja.string(), "-C",  "build", "-f",
                                             "submission.ninja",        "-j1", target};
    Command command = toolchain_.confined(arguments, folder, unreadable_);
    command.confinement->readable.push_back(configured_ / "build/graded/libruntime.a");
    return run_to_end(command, whole_build_seconds, compile_log_bytes);
}

void Builder::require_sound_machine(const Assignment& assignment, const Finished& failed) const {
    const TemporaryFolder folder;
    require_healthy_machine();
    require_own_limits(toolchain_.confinement(folder.path(), unreadable_));
    require_room(folder.path().parent_path(), "TMPDIR", compile_file_bytes);
    if (tool_was_refused_memory(failed.output)) require_memory_to_promise(compile_memory_bytes);

    lay_out(folder.path(), assignment, EntryPoint(assignment).empty_solution());
    const Finished ninja = run_ninja(folder.path());
    if (!ninja.ending.succeeded()) {
        throw MachineError("the toolchain cannot build even an empty function:\n" + ninja.output);
    }
}

void Builder::require_sound_staff_files(const Assignment& assignment) const {
    if (staff_files_.supplied().empty()) return;
    const Submission stub = staff_files_.completed(staff_files_.stub());
    const std::string key = digest_of({fingerprint(), assignment.signature(), stub.digest()}).hex();
    cached_folder("stubs", key, [&](const fs::path& /*stays_empty*/) {
        const BuildAttempt built = attempt(assignment, stub, std::make_shared<TemporaryFolder>());
        const auto error = std::ranges::find(built.build.findings, Severity::error, &Finding::severity);
        if (error == built.build.findings.end()) return;
        // A stub may leave blanks that do not compile.
        if (error->where.line != 0 && error->cause != Cause::kernel_signature) return;
        require_sound_machine(assignment, built.ninja);
        throw error_in_staff_code(fs::path("assignments") / assignment.name / stub_name, *error, assignment);
    });
}

Finished Builder::compile_for(const fs::path& folder, const std::string& architecture) const {
    const std::string virtual_architecture = replace_all(architecture, "sm_", "compute_");
    write_file(folder / variant_file, fmt::format("-c -arch={} -code={}\n", virtual_architecture, architecture));
    return run_ninja(folder, "graded/variant");
}

std::optional<Finding> Builder::needed_card(const fs::path& folder, const Finding& error) const {
    const auto builds_for = [&](const std::string& name) { return compile_for(folder, name).ending.succeeded(); };
    const auto needed = architecture_that_mends(error, architecture_, toolchain_.architectures, builds_for);
    if (!needed) return std::nullopt;
    return Finding{.cause = Cause::needs_newer_card,
                   .evidence = NeededCard{.needed = *needed, .built_for = architecture_name(architecture_)},
                   .where = error.where};
}

std::optional<Finding> Builder::too_new_for_course(const Assignment& assignment, const Submission& submission,
                                                   const Program& program) const {
    if (course_architecture_ >= architecture_ || !toolchain_.supports(course_architecture_)) return std::nullopt;
    const fs::path& folder = program.folder->path();
    const NeededCard cards{.needed = architecture_name(architecture_),
                           .built_for = architecture_name(course_architecture_)};

    // Nearly every program's PTX assembles for the older card as it stands, which takes far less time to find out.
    write_file(folder / "build/variant.ptx",
               replace_all(program.ptx, ".target " + cards.needed, ".target " + cards.built_for));
    write_file(folder / variant_file, fmt::format("-cubin -arch={} -Xptxas -O0\n", cards.built_for));
    if (run_ninja(folder, "graded/assembled").ending.succeeded()) return std::nullopt;

    const Finished compiled = compile_for(folder, cards.built_for);
    if (compiled.ending.succeeded() || tool_was_refused_memory(compiled.output)) return std::nullopt;
    const std::vector<Finding> errors = compiler_findings(compiled.output, assignment, submission);
    if (errors.empty() || errors.front().cause != Cause::compiler_error) return std::nullopt;
    return Finding{.cause = Cause::too_new_for_course, .evidence = cards, .where = errors.front().where};
}

SourceLine Builder::line_at(const Program& program, std::uint64_t address) const {
    constexpr double most_seconds = 20;
    const std::optional<fs::path> addr2line = find_program("addr2line");
    if (!addr2line) return {};
    const TemporaryFolder scratch;
    const std::vector<std::string> arguments{addr2line->string(), "-i", "-e", program.executable.string(),
                                             fmt::format("{:#x}", address)};
    Command command = toolchain_.confined(arguments, scratch.path(), unreadable_);
    command.confinement->readable.push_back(program.executable);
    command.confinement->readable.push_back(*addr2line);
    return student_line(run_to_end(command, most_seconds).output);
}

}  // namespace kgrade
