#include "tuning/bench.hpp"

#include <fmt/core.h>

#include <future>

#include "execution/hardware.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"
#include "tuning/library.hpp"

namespace kgrade {
namespace {

/// An assignment with its code built.
struct Entrant {
    Assignment assignment;
    std::optional<Library> library;
    std::optional<Oracle> oracle;
    std::optional<NativeCode> reference_code;
    std::optional<NativeCode> library_code;
    std::vector<std::string> notices;
};

void build(Entrant& entrant, const Course& course, const Toolchain& toolchain, int architecture) {
    const Assignment& assignment = entrant.assignment;
    entrant.oracle.emplace(toolchain, assignment, course.oracle_file(assignment.name));
    if (const fs::path file = course.reference_file(assignment.name); fs::exists(file)) {
        entrant.reference_code = NativeCode::of_solve(toolchain, architecture, assignment, file);
    } else {
        entrant.notices.push_back(fmt::format("The reference solution of {} is not here.", assignment.name));
    }
    if (!entrant.library) return;
    try {
        entrant.library_code =
            NativeCode::of_solve(toolchain, architecture, assignment, entrant.library->source, entrant.library->link);
    } catch (const MachineError& error) {
        entrant.notices.push_back(fmt::format("{} is left out: {}", entrant.library->name, error.what()));
    }
}

BenchRow measure(Stopwatch& stopwatch, const Entrant& entrant, const Sizes& sizes, Bench& bench) {
    const Assignment& assignment = entrant.assignment;
    BenchRow row{assignment.name, {}, assignment.work.rate};
    for (const Argument* size : assignment.of_kind(ArgumentKind::size))
        row.shape += (row.shape.empty() ? "" : "x") + std::to_string(sizes.at(size->name));
    std::vector<Contender> contenders;
    if (entrant.reference_code) contenders.push_back({&*entrant.reference_code});
    if (entrant.library_code) {
        contenders.push_back({&*entrant.library_code, entrant.library->solves});
        row.library = entrant.library->name;
        row.target = entrant.library->target;
    }
    if (contenders.empty()) return row;
    try {
        const Timing timing = stopwatch.time(assignment, *entrant.oracle, sizes, contenders);
        if (entrant.reference_code) row.reference = timing;
        row.library_milliseconds = entrant.reference_code ? timing.reference_milliseconds : timing.milliseconds;
    } catch (const MachineError& error) {
        bench.notices.push_back(fmt::format("{} at {} is not measured: {}", row.assignment, row.shape, error.what()));
        bench.faulted = true;
    }
    return row;
}

}  // namespace

Bench run_bench(const Course& course, const std::vector<std::string>& assignments) {
    std::vector<Entrant> entrants;
    for (const std::string& name : assignments) {
        Entrant& entrant = entrants.emplace_back(Entrant{course.assignment(name)});
        entrant.library = find_library(course, entrant.assignment);
    }
    const Toolchain toolchain = Toolchain::find();
    const Hardware hardware = choose_hardware(DeviceChoice::automatic, toolchain, course);
    if (hardware.cards.empty()) {
        throw MachineError(
            fmt::format("bench measures a GPU, and there is no usable one: {}. The commands check and "
                        "sweep work without it",
                        hardware.why_no_card));
    }
    std::vector<std::future<void>> builds;
    builds.reserve(entrants.size());
    for (Entrant& entrant : entrants) {
        builds.push_back(std::async(std::launch::async, build, std::ref(entrant), std::cref(course),
                                    std::cref(toolchain), hardware.architecture));
    }
    const NativeCode ceilings(toolchain, hardware.architecture, data_folder() / "grader/tuning/ceilings.cu");
    for (std::future<void>& one : builds) one.get();

    Bench bench{hardware.cards.front(), toolchain.cuda_version};
    Stopwatch stopwatch(bench.card);
    bench.ceilings = stopwatch.measure_ceilings(ceilings);
    for (const Entrant& entrant : entrants) {
        std::vector<Sizes> shapes;
        for (const Case& one : entrant.assignment.cases) {
            if (one.scale == Scale::timed && !one.hidden) shapes.push_back(one.sizes);
        }
        if (entrant.library)
            shapes.insert(shapes.end(), entrant.library->extra_shapes.begin(), entrant.library->extra_shapes.end());
        bench.notices.insert(bench.notices.end(), entrant.notices.begin(), entrant.notices.end());
        if (shapes.empty()) bench.notices.push_back(entrant.assignment.name + " has no timed case.");
        for (const Sizes& sizes : shapes) bench.rows.push_back(measure(stopwatch, entrant, sizes, bench));
    }
    return bench;
}

}  // namespace kgrade
