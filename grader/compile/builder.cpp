#include "compile/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "compile/cache.hpp"
#include "compile/configure.hpp"
#include "compile/diagnostics.hpp"
#include "compile/entry_point.hpp"
#include "compile/source_text.hpp"
#include "protocol/submission_root.hpp"
#include "result/staff_code_error.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/health.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::uint64_t megabyte = 1 << 20;
constexpr std::uint64_t gigabyte = 1 << 30;

Finding over_limit(Cause cause, std::uint64_t bytes) { return {.cause = cause, .evidence = Limit{bytes}}; }

std::optional<Finding> exceeded_limit(const Finished& ninja) {
    const auto said = [&](const char* words) { return contains(ninja.output, words); };
    if (ninja.timed_out || said("CPU time limit exceeded") || said("signal 24")) {
        return Finding{.cause = Cause::compile_time_limit, .evidence = TimeLimit{compile_seconds}};
    }
    if (ninja.flooded) return over_limit(Cause::compile_log_limit, 4 * megabyte);
    if (said("File size limit exceeded") || said("signal 25"))
        return over_limit(Cause::compile_output_limit, 256 * megabyte);
    for (const char* words : {"out of memory", "Out of memory", "memory exhausted", "bad_alloc",
                              "Memory allocation failure", "Cannot allocate memory"}) {
        if (said(words) && !said("#error"))
            return over_limit(Cause::compile_memory_limit, compile_memory_gb * gigabyte);
    }
    return std::nullopt;
}

/// Thrust and CUB are judged by the kernels that are launched. Only where their host code cannot be linked does the
/// include list have to tell.
std::optional<Finding> forbidden_include(const fs::path& folder, const Assignment& assignment) {
    const std::string includes = read_file(folder / "build/includes.txt");
    if (!assignment.allowed_libraries.empty()) return std::nullopt;
    if (!contains(includes, "/thrust/") && !contains(includes, "/cub/")) return std::nullopt;
    return Finding{Cause::forbidden_thrust_or_cub};
}

Program collect(const std::shared_ptr<TemporaryFolder>& folder, const std::string& log) {
    const fs::path build = folder->path() / "build";
    Program program{build / "graded/program", read_file(build / "entry.ptx"), {}, log, folder};
    for (const auto& entry : fs::directory_iterator(build)) {
        if (entry.path().extension() == ".cubin") program.cubin = read_file(entry.path());
    }
    program.ptx = replace_all(program.ptx, build.string() + "/../src/graded/submission/", submission_root);
    fs::permissions(program.executable, fs::perms::owner_all);
    return program;
}

}  // namespace

Builder::Builder(Toolchain toolchain, int architecture, std::vector<fs::path> hidden)
    : toolchain_(std::move(toolchain)), hidden_(std::move(hidden)) {
    if (!toolchain_.supports(architecture)) {
        throw MachineError(fmt::format("CUDA {} cannot compile for sm_{}; it knows sm_{} to sm_{}",
                                       toolchain_.cuda_version, architecture, toolchain_.architectures.front(),
                                       toolchain_.architectures.back()));
    }
    configured_ = configured_template(toolchain_, architecture);
    fingerprint_ = configured_.filename().string();
}

void Builder::lay_out(const fs::path& folder, const Assignment& assignment, const Submission& submission) const {
    const fs::path sources = folder / "src/graded";
    write_file(sources / "entry.cu",
               EntryPoint(assignment).source(std::string("submission/") + built_name, submission.macros));
    write_file(sources / "submission" / built_name, compilable_source(submission.text) + "\n\n");
    for (const auto& [path, text] : submission.headers)
        write_file(sources / "submission" / path, compilable_source(text) + "\n\n");
    // Under another name, Ninja does not try to have Meson write it again.
    write_file(folder / "build/submission.ninja", read_file(configured_ / "build/build.ninja"));
    write_file(folder / "build/unsupported.txt", "\n");
}

Finished Builder::run_ninja(const fs::path& folder) const {
    Command command = toolchain_.confined(
        {toolchain_.ninja.string(), "-C", "build", "-f", "submission.ninja", "-j1", "graded/program"}, folder, hidden_);
    command.confinement->readable.push_back(configured_ / "build/graded/libruntime.a");
    // Processor time is the limit. The clock only catches a compiler that is blocked, and allows for a busy machine.
    return run_to_end(command, 4 * compile_seconds);
}

void Builder::require_working_toolchain(const Assignment& assignment) const {
    require_healthy_machine();
    const TemporaryFolder folder;
    lay_out(folder.path(), assignment, EntryPoint(assignment).empty_solution());
    const Finished ninja = run_ninja(folder.path());
    if (!ninja.ending.succeeded())
        throw MachineError("the toolchain cannot build even an empty solve:\n" + ninja.output);
}

Build Builder::build(const Assignment& assignment, const Submission& submission) const {
    if (submission.oversized) return {{}, {over_limit(Cause::source_size_limit, source_limit)}};
    const auto folder = std::make_shared<TemporaryFolder>();
    lay_out(folder->path(), assignment, submission);
    Finished ninja = run_ninja(folder->path());
    const std::string log = ninja.output;
    Build result{{}, compiler_findings(log, assignment, submission)};

    const std::vector<MissingSymbol> missing =
        ninja.ending.succeeded() || has_error(result.findings) ? std::vector<MissingSymbol>() : missing_symbols(log);
    if (!missing.empty()) {
        std::string stand_ins;
        for (const MissingSymbol& symbol : missing) {
            result.findings.push_back(explain(symbol));
            stand_ins += fmt::format("--defsym={}=kgrade_unsupported_call\n", symbol.name);
        }
        if (has_error(result.findings)) return result;
        if (auto finding = forbidden_include(folder->path(), assignment)) return {{}, {*finding}};
        write_file(folder->path() / "build/unsupported.txt", stand_ins);
        ninja = run_ninja(folder->path());
    }
    if (ninja.ending.succeeded()) {
        result.program = collect(folder, log);
        const std::int64_t variables = parse_integer(between(log, "ptxas info    : ", " bytes gmem")).value_or(0);
        if (variables >> 20 <= assignment.limits.device_memory_mb) return result;
        return {{}, {over_limit(Cause::device_variables_limit, assignment.limits.device_memory_mb * megabyte)}};
    }

    // An error at one of the student's lines speaks for itself. Anything else could be the machine's doing.
    require_healthy_machine();
    const auto limit = exceeded_limit(ninja);
    if (!limit && has_error(result.findings) && result.findings[0].where.line != 0) return result;
    if (ninja.ending.signal == SIGKILL && !limit) throw MachineError("the build was killed from outside");
    if (contains(ninja.output, "\nKilled\n") || contains(ninja.output, "due to signal 9") ||
        contains(ninja.output, "fatal error: Killed signal"))
        throw MachineError("the compiler was killed, perhaps for lack of memory");
    require_working_toolchain(assignment);
    if (limit) return {{}, {*limit}};
    if (!has_error(result.findings)) {
        const std::string_view said = trim(ninja.output);
        const std::string_view last_words = said.substr(said.size() - std::min<std::size_t>(said.size(), 1500));
        result.findings = {Finding{.cause = Cause::build_failed, .evidence = Quote{std::string(last_words)}}};
    }
    return result;
}

Program Builder::build_trusted(const Assignment& assignment, const fs::path& file) const {
    const Submission submission = Submission::load(file);
    const std::string key = digest_of({fingerprint_, EntryPoint(assignment).source(""), submission.digest()}).hex();
    const fs::path folder = cached_folder("programs", key, [&](const fs::path& place) {
        const Build built = build(assignment, submission);
        for (const Finding& finding : built.findings) {
            if (finding.severity == Severity::warning) continue;
            throw StaffCodeError<InputError>(fmt::format("{}:{}", file.string(), finding.where.line), finding);
        }
        fs::copy_file(built.program->executable, place / "program");
        write_file(place / "ptx", built.program->ptx);
        write_file(place / "cubin", built.program->cubin);
        write_file(place / "resources", built.program->resources);
    });
    return {folder / "program", read_file(folder / "ptx"), read_file(folder / "cubin"),
            read_file(folder / "resources")};
}

void Builder::locate(const Program& program, const std::vector<Finding*>& findings) const {
    constexpr std::size_t most_lookups = 20;
    std::map<std::uint64_t, SourceLine> lines;
    for (Finding* finding : findings) {
        const std::uint64_t site = std::exchange(finding->host_site, 0);
        if (site == 0 || finding->where.line != 0) continue;
        if (!lines.contains(site) && lines.size() < most_lookups) {
            const auto tool = find_program("addr2line");
            if (!tool) continue;
            const TemporaryFolder scratch;
            Command command = toolchain_.confined(
                {tool->string(), "-i", "-e", program.executable.string(), fmt::format("{:#x}", site)}, scratch.path(),
                hidden_);
            command.confinement->readable.insert(command.confinement->readable.end(), {program.executable, *tool});
            lines[site] = student_line(run_to_end(command, 20).output);
        }
        if (lines.contains(site)) finding->where = lines[site];
    }
}

}  // namespace kgrade
