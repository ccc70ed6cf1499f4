#include "judge/program_check.hpp"

#include <algorithm>
#include <cmath>

#include "clues/clues.hpp"
#include "compile/builder.hpp"
#include "compile/newer_card.hpp"
#include "emulator/emulator.hpp"
#include "execution/own_run.hpp"
#include "execution/process_session.hpp"
#include "judge/source_faults.hpp"
#include "judge/source_quotes.hpp"
#include "sandbox/confinement.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr double own_seconds_on_card = 60;

OwnRunSetup setup_for(const ProgramRequest& request, const Hardware& hardware) {
    SessionSetup session{
        .model = hardware.model,
        .instruction_limit = EmulatorOptions{}.instruction_limit * static_cast<std::uint64_t>(request.patience),
        .rules = {.scratch_bytes = hardware.model.memory_bytes,
                  .allow_thrust = true,
                  .allow_cub = true,
                  .is_users_own = true},
        .unreadable = request.unreadable,
        .arguments = request.arguments,
        .folder = fs::current_path(),
        .readable = request.readable,
    };
    if (request.on_card) session.card = hardware.cards.front();
    return {.session = session,
            .name = "./" + fs::path(request.sources.files.front()).stem().string(),
            .writable = request.writable,
            .gpu_seconds = own_seconds_on_card * request.patience,
            .shows_progress = request.shows_progress};
}

std::optional<TooLarge> too_large_in(const OwnRun& run, int patience) {
    const auto is_at_limit = [](const Finding& finding) {
        return finding.cause == Cause::emulator_gap &&
               evidence_of<EmulatorGap>(finding).feature == Feature::call_length;
    };
    const auto finding = std::ranges::find_if(run.seen.findings, is_at_limit);
    if (finding == run.seen.findings.end()) return std::nullopt;

    const LaunchProgress& last = run.last_launch;
    TooLarge size{.kernel = last.kernel, .launch = last.launch, .blocks = last.blocks, .patience = 2 * patience};
    if (last.finished_blocks == 0) return size;
    constexpr double margin = 1.25;
    const double work = static_cast<double>(last.earlier_work) + static_cast<double>(last.work) / last.share();
    const double times_the_limit = work / static_cast<double>(evidence_of<EmulatorGap>(*finding).limit);
    size.launch_seconds = last.seconds / last.share();
    const double needed = std::ceil(margin * times_the_limit * patience);
    size.patience = static_cast<int>(std::clamp<double>(needed, size.patience, most_patience));
    return size;
}

bool is_unreached_call(const Finding& finding) {
    return finding.cause == Cause::missing_runtime_call || finding.cause == Cause::library_not_linked;
}

/// The build names each call that kgrade lacks, and the run the line of the one that was reached. Only that one
/// matters.
void keep_reached_call(std::vector<Finding>& findings) {
    const auto reached = std::ranges::find(findings, Cause::unsupported_call_reached, &Finding::cause);
    if (reached == findings.end()) {
        std::erase_if(findings, is_unreached_call);
        return;
    }
    const SourceLine line = reached->where;
    const auto is_there = [&](const Finding& finding) { return is_unreached_call(finding) && finding.where == line; };
    const auto named = std::ranges::find_if(findings, is_there);
    if (named == findings.end()) return;
    const Finding call = *named;
    findings.erase(reached);
    std::erase_if(findings, is_unreached_call);
    findings.push_back(call);
}

/// The optimiser may have moved a load to another line. So a short run is made again without it, where it has no input,
/// prints nothing and can change no file.
void find_lines_as_written(OwnRun& run, const Program& program, const Builder& builder, const OwnRunSetup& first) {
    constexpr std::uint64_t most_work_to_repeat = 20'000'000;
    constexpr double host_seconds = 3;
    if (!has_bad_access(run.seen.findings)) return;
    if (run.last_launch.earlier_work + run.last_launch.work > most_work_to_repeat) return;
    SessionSetup setup = first.session;
    setup.instruction_limit = most_work_to_repeat;
    setup.rules.is_users_own = false;
    setup.readable.insert(setup.readable.end(), first.writable.begin(), first.writable.end());
    try {
        const std::optional<Program> plain = builder.unoptimised(program);
        if (!plain) return;
        const std::unique_ptr<WorkerSession> session = start_process_session(setup);
        session->open(setup, {&*plain});
        move_accesses_as_written(run.seen.findings, session->call({.seconds = host_seconds}).seen.findings);
    } catch (const MachineError&) {
        // The findings stand without this.
        throw_if_interrupted();
    }
}

/// A launch in a kernel is no mistake, and errors come before any call that kgrade lacks.
std::vector<Finding> building_findings(std::vector<Finding> all) {
    for (const Finding& finding : all) {
        if (contains(evidence_of<Quote>(finding).text, "requires separate compilation mode")) {
            const Quote feature{"a launch from device code"};
            return {{.cause = Cause::missing_runtime_call, .evidence = feature, .where = finding.where}};
        }
    }
    if (has_error(all)) std::erase_if(all, is_unreached_call);
    return all;
}

/// An unrolled loop makes several calls of one line, and a compiler may say the same of many lines.
bool repeats(const Finding& finding, const Finding& earlier) {
    if (finding.cause != earlier.cause || finding.severity != earlier.severity) return false;
    if (evidence_of<Quote>(finding).text != evidence_of<Quote>(earlier).text) return false;
    if (finding.cause == Cause::compiler_warning) return true;
    const bool is_of_host_code = finding.where.line != 0 && !finding.subject.actor && !finding.subject.storage;
    return is_of_host_code && finding.kind != FindingKind::unsupported && finding.where == earlier.where;
}

std::vector<Finding> without_repeats(const std::vector<Finding>& all) {
    std::vector<Finding> findings;
    for (const Finding& finding : all) {
        const auto earlier = std::ranges::find_if(findings, [&](const Finding& one) { return repeats(finding, one); });
        if (earlier == findings.end()) {
            findings.push_back(finding);
        } else {
            earlier->count += finding.count;
        }
    }
    return findings;
}

void add_run(ProgramResult& result, const Program& program, const Builder& builder, const OwnRunSetup& setup,
             int patience) {
    Descriptor reservation;
    if (setup.session.card) reservation = lock_card(*setup.session.card);
    OwnRun run = run_own_program(program, setup);
    if (!setup.session.card) find_lines_as_written(run, program, builder, setup);
    result.too_large = too_large_in(run, patience);
    result.exit_status = run.exit_status;
    result.launches = run.launches;
    result.checks = run.seen.checks;

    std::vector<Finding>& seen = run.seen.findings;
    const bool was_cut_off = has_kind(seen, FindingKind::unsupported) && !run.exit_status;
    std::erase_if(seen, [&](const Finding& finding) {
        return finding.cause == Cause::host_request_refused ||
               (was_cut_off && finding.cause == Cause::race_check_limit);
    });
    std::vector<Finding*> unplaced;
    unplaced.reserve(seen.size());
    for (Finding& finding : seen) unplaced.push_back(&finding);
    builder.locate(program, unplaced);
    result.findings.insert(result.findings.begin(), seen.begin(), seen.end());
    keep_reached_call(result.findings);
}

void explain_findings(ProgramResult& result, const ProgramFiles& files) {
    for (Finding& finding : result.findings) quote_source(finding, files.submission);
    add_clues(result.findings, {.submission = files.submission, .has_failed = result.exit_status.value_or(0) != 0});
    for (Finding& finding : result.findings) {
        finding.function = "main";
        for (SourceLine* line : lines_of(finding)) line->file = files.as_typed(line->file);
    }
}

Verdict verdict_of(const ProgramResult& result) {
    if (has_error(result.findings)) return Verdict::fail;
    if (!result.exit_status || has_kind(result.findings, FindingKind::unsupported)) return Verdict::not_graded;
    return *result.exit_status == 0 ? Verdict::pass : Verdict::fail;
}

}  // namespace

ProgramResult check_program(const ProgramRequest& request, const Course& course) {
    const Toolchain toolchain = Toolchain::find();
    const ProgramFiles files = ProgramFiles::gather(request.sources, toolchain.needed_paths);
    const Hardware hardware =
        choose_hardware(request.on_card ? DeviceChoice::gpu : DeviceChoice::cpu, toolchain, course);
    ProgramResult result{.files = request.sources.files,
                         .device = request.on_card ? DeviceKind::gpu : DeviceKind::emulator,
                         .card = request.on_card ? hardware.model.name : architecture_name(hardware.architecture),
                         .toolkit = toolchain.cuda_version};
    if (file_confinement() == FileConfinement::none) result.notices.push_back({.reason = Notice::Reason::no_landlock});

    const Builder builder(toolchain, hardware.architecture, request.unreadable);
    const Build build = builder.build_own(files.submission);
    result.findings = building_findings(build.findings);
    result.built = build.program.has_value();
    if (build.program) add_run(result, *build.program, builder, setup_for(request, hardware), request.patience);

    result.findings = without_repeats(result.findings);
    explain_findings(result, files);
    result.verdict = verdict_of(result);
    return result;
}

}  // namespace kgrade
