// Figures that follow from the emulator's counts. Each ratio is 0 where there is nothing to divide by.
#pragma once

#include "result/profile.hpp"

namespace kgrade {

double ratio_or_zero(double part, double total);

/// One line's counts, or those of several added up, as numbers to calculate with.
struct LineCosts {
    double instructions = 0;
    double active_lanes = 0;
    double global_requests = 0;
    double sectors = 0;
    double ideal_sectors = 0;
    double cache_lines = 0;
    double shared_requests = 0;
    double bank_conflicts = 0;

    LineCosts() = default;
    explicit LineCosts(const LineCounts& line) { add(line); }
    explicit LineCosts(const KernelProfile& kernel);

    [[nodiscard]] double wasted_sectors() const { return sectors - ideal_sectors; }
    [[nodiscard]] double idle_lanes() const;
    [[nodiscard]] double active_share() const;
    [[nodiscard]] double sectors_per_request() const { return ratio_or_zero(sectors, global_requests); }
    [[nodiscard]] double ideal_sectors_per_request() const { return ratio_or_zero(ideal_sectors, global_requests); }
    [[nodiscard]] double cache_lines_per_request() const { return ratio_or_zero(cache_lines, global_requests); }
    [[nodiscard]] double conflicts_per_request() const { return ratio_or_zero(bank_conflicts, shared_requests); }

private:
    void add(const LineCounts& line);
};

}  // namespace kgrade
