#include "tuning/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "execution/hardware.hpp"
#include "system/error.hpp"
#include "system/parallel.hpp"
#include "system/text.hpp"
#include "tuning/library.hpp"
#include "tuning/native_card.hpp"
#include "tuning/native_solve.hpp"

namespace kgrade {
namespace {

/// An assignment, with what can be timed for it.
struct BenchEntry {
    Assignment assignment;
    std::optional<Library> library;

    // Filled in by `build_entry`.
    std::optional<Problem> problem;
    std::optional<NativeCode> reference_code;
    std::optional<NativeCode> library_code;
    std::vector<BenchGap> gaps;
};

std::vector<BenchEntry> read_entries(const Course& course, const std::vector<std::string>& names) {
    std::vector<BenchEntry> entries;
    for (const std::string& name : names) {
        BenchEntry entry{.assignment = course.assignment(name)};
        entry.library = find_library(course, entry.assignment);
        entries.push_back(std::move(entry));
    }
    return entries;
}

void build_entry(BenchEntry& entry, const Course& course, const Toolchain& toolchain, int architecture) {
    const Assignment& assignment = entry.assignment;
    entry.problem = Problem::load(course, assignment, toolchain);

    const StaffFiles staff = StaffFiles::load(course, assignment);
    const fs::path reference = course.reference_file(assignment.name);
    if (fs::exists(reference)) {
        entry.reference_code = NativeCode::of_solve(toolchain, architecture, assignment, reference, {}, staff);
    } else {
        entry.gaps.push_back({.reason = BenchGap::Reason::no_reference, .assignment = assignment.name});
    }

    if (!entry.library) return;
    const Library& library = *entry.library;
    try {
        entry.library_code =
            NativeCode::of_solve(toolchain, architecture, assignment, library.source, library.link, staff);
    } catch (const MachineError& error) {
        entry.gaps.push_back({
            .reason = BenchGap::Reason::library_unbuilt,
            .assignment = assignment.name,
            .library = library.name,
            .error = error.what(),
        });
    }
}

std::vector<Case> bench_cases(const BenchEntry& entry) {
    std::vector<Case> cases;
    for (const Case& one : entry.assignment.cases) {
        if (one.scale == Scale::timed && !one.hidden) cases.push_back(one);
    }
    if (!entry.library) return cases;
    for (const Sizes& sizes : entry.library->extra_shapes) {
        cases.push_back({.name = entry.assignment.describe(sizes), .sizes = sizes, .scale = Scale::timed});
    }
    return cases;
}

BenchRow untimed_row(const BenchEntry& entry, const Card& card, const Sizes& sizes) {
    const Assignment& assignment = entry.assignment;
    std::vector<std::string> extents;
    for (const Argument* size : assignment.of_kind(ArgumentKind::size)) {
        extents.push_back(std::to_string(sizes.at(size->name)));
    }
    BenchRow row{.assignment = assignment.name, .shape = join(extents, "x"), .rate = assignment.work.rate};
    if (entry.library_code) {
        row.library = entry.library->name;
        row.target = entry.library->target_for(card.name, sizes);
    }
    return row;
}

/// As many as the oracle can give in a fraction of a second.
std::size_t elements_to_check(const Problem& problem, const Sizes& sizes) {
    constexpr std::uint64_t oracle_flops = 8'000'000;
    constexpr std::size_t fewest = 8;
    const Assignment& assignment = problem.assignment();
    if (problem.oracle().is_one_pass()) return stored_samples;
    std::uint64_t elements = 1;
    for (const Argument* output : assignment.outputs()) elements += element_count(output->shape_at(sizes));
    const auto flops = static_cast<std::uint64_t>(evaluate(assignment.work.flops, sizes));
    const std::uint64_t flops_each = flops / elements + 1;
    return std::clamp<std::size_t>(oracle_flops / flops_each, fewest, stored_samples);
}

/// Only an imported case needs its file, since new values might break its structure.
Trial bench_trial(const Course& course, const Problem& problem, const Case& one) {
    if (is_imported(course, problem.assignment(), one)) return problem.public_trial(one);
    return problem.seeded_trial(one, public_seed, elements_to_check(problem, one.sizes));
}

void time_row(BenchRow& row, NativeCard& card, const Course& course, const BenchEntry& entry, const Case& one) {
    std::vector<NativeSolve> solves;
    if (entry.reference_code) solves.push_back({.code = &*entry.reference_code});
    if (entry.library_code) solves.push_back({.code = &*entry.library_code, .solves = entry.library->solves});
    if (solves.empty()) return;

    const Problem& problem = entry.problem.value();
    const Timing timing = check_and_time(card, problem, bench_trial(course, problem, one), solves);
    if (entry.reference_code) {
        row.reference = timing;
        row.library_milliseconds = timing.reference_milliseconds;  // The library ran second.
    } else {
        row.library_milliseconds = timing.milliseconds;
    }
}

void add_rows(Bench& bench, NativeCard& card, const Course& course, const BenchEntry& entry) {
    const std::string& name = entry.assignment.name;
    bench.gaps.insert(bench.gaps.end(), entry.gaps.begin(), entry.gaps.end());
    const std::vector<Case> cases = bench_cases(entry);
    if (cases.empty()) bench.gaps.push_back({.reason = BenchGap::Reason::no_timed_case, .assignment = name});

    for (const Case& one : cases) {
        BenchRow row = untimed_row(entry, bench.card, one.sizes);
        try {
            time_row(row, card, course, entry, one);
        } catch (const MachineError& error) {
            bench.gaps.push_back({
                .reason = BenchGap::Reason::not_measured,
                .assignment = name,
                .shape = row.shape,
                .error = error.what(),
            });
        }
        bench.rows.push_back(std::move(row));
    }
}

}  // namespace

bool Bench::faulted() const {
    const auto is_fault = [](const BenchGap& gap) { return gap.reason == BenchGap::Reason::not_measured; };
    return std::any_of(gaps.begin(), gaps.end(), is_fault);
}

bool Bench::meets_every_target() const {
    const auto lacks_a_side = [](const BenchGap& gap) { return gap.reason != BenchGap::Reason::no_timed_case; };
    const auto falls_short = [](const BenchRow& row) { return row.reference.ratio < row.target; };
    return std::ranges::none_of(gaps, lacks_a_side) && std::ranges::none_of(rows, falls_short);
}

Bench run_bench(const Course& course, const std::vector<std::string>& assignments) {
    std::vector<BenchEntry> entries = read_entries(course, assignments);
    const Toolchain toolchain = Toolchain::find();
    const Hardware hardware = choose_hardware(DeviceChoice::automatic, toolchain, course);
    if (hardware.cards.empty()) {
        throw MachineError(fmt::format(
            "bench measures a GPU, and there is no usable one: {}. The commands check and sweep work without it",
            hardware.why_no_card));
    }

    const NativeCode ceilings_code = build_ceilings(toolchain, hardware.architecture);
    const auto build = [&](std::size_t number) {
        build_entry(entries[number], course, toolchain, hardware.architecture);
    };
    run_in_parallel({.count = entries.size(), .work = build});

    Bench bench{.card = hardware.cards.front(), .toolkit = toolchain.cuda_version};
    NativeCard card(bench.card);
    bench.ceilings = measure_ceilings(card, ceilings_code);
    for (const BenchEntry& entry : entries) add_rows(bench, card, course, entry);
    return bench;
}

}  // namespace kgrade
