#include "timed_set.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>
#include <stdexcept>

#include "estimate/estimate.hpp"
#include "execution/card_file.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct Estimated {
    const TimedKernel* kernel;
    double measured;
    double estimated;
};

double share_in_order(const std::vector<Estimated>& all) {
    constexpr double least_difference = 1.25;
    double pairs = 0;
    double in_order = 0;
    for (const Estimated& fast : all) {
        for (const Estimated& slow : all) {
            const KernelCase& one = fast.kernel->name;
            const KernelCase& other = slow.kernel->name;
            if (slow.measured < least_difference * fast.measured) continue;
            if (one.case_name != other.case_name || one.assignment() != other.assignment()) continue;
            ++pairs;
            if (slow.estimated > fast.estimated) ++in_order;
        }
    }
    return in_order / pairs;
}

std::set<std::string> held_out_families() {
    std::set<std::string> families;
    std::istringstream lines(read_file(TimedSet::folder() / "held_out.txt"));
    for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with('#')) families.insert(line);
    }
    return families;
}

}  // namespace

CardDescription shipped_card(const std::string& label) {
    return CardFile::read(fs::path(PROJECT_FOLDER) / "grader/execution/cards" / (label + ".toml")).description.value();
}

fs::path TimedSet::folder() { return fs::path(PROJECT_FOLDER) / "benchmarks/estimates"; }

TimedSet TimedSet::load() {
    TimedSet set = load_times();
    set.counts = parse_counts(read_file(folder() / "counts.tsv"));
    return set;
}

TimedSet TimedSet::load_times() {
    TimedSet set;
    std::ranges::transform(timed_cards, set.cards.begin(), shipped_card);

    const std::set<std::string> held_out = held_out_families();
    std::istringstream rows(read_file(folder() / "times.tsv"));
    std::string row;
    std::getline(rows, row);
    while (std::getline(rows, row)) {
        const std::vector<std::string_view> cells = split(row, '\t');
        if (cells.size() != 2 + timed_cards.size()) throw std::runtime_error("times.tsv has a damaged row: " + row);
        TimedKernel kernel{.name = {std::string(cells[0]), std::string(cells[1])}};
        for (std::size_t card = 0; card < timed_cards.size(); ++card) {
            const std::string cell(cells[2 + card]);
            kernel.milliseconds[card] = cell.empty() ? std::nan("") : std::stod(cell);
        }
        kernel.held_out = held_out.contains(kernel.name.family());
        set.kernels.push_back(kernel);
    }
    return set;
}

std::vector<TimedKernel> TimedSet::part(bool held_out, bool at_timed_shape, std::size_t card) const {
    std::vector<TimedKernel> chosen = kernels;
    std::erase_if(chosen, [&](const TimedKernel& one) {
        return one.held_out != held_out || one.is_at_timed_shape() != at_timed_shape || !one.was_timed_on(card);
    });
    return chosen;
}

Accuracy accuracy_of(const TimedSet& set, const std::vector<TimedKernel>& kernels, std::size_t card) {
    std::vector<Estimated> all;
    std::vector<double> errors;
    for (const TimedKernel& kernel : kernels) {
        const auto counts = set.counts.find(kernel.name);
        if (counts == set.counts.end()) continue;
        const double estimated = estimate_milliseconds(counts->second, set.cards[card]).value();
        all.push_back({&kernel, kernel.milliseconds[card], estimated});
        errors.push_back(std::abs(estimated / kernel.milliseconds[card] - 1));
    }
    std::ranges::sort(errors);
    return {.times = kernels.size(),
            .withheld = kernels.size() - all.size(),
            .median_error = errors.at(errors.size() / 2),
            .error_of_nine_in_ten = errors.at((9 * errors.size() - 1) / 10),
            .worst_error = errors.back(),
            .pairs_in_order = share_in_order(all)};
}

}  // namespace kgrade
