// The model against the timed kernels.
//
//     estimates errors          its errors, on the families that it was fitted to and on those held out
//     estimates list            each time and its estimate, with the limit
//     estimates fit             the constants that fit best, for grader/estimate/fitted.def
//     estimates count [PREFIX]  counts.tsv, afresh; or only the rows of the kernels whose names start so

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <string>
#include <vector>

#include "estimate/estimate.hpp"
#include "system/stored_names.hpp"
#include "tests/estimate/recount.hpp"

namespace kgrade {
namespace {

struct Constant {
    const char* name;
    double Fitted::*value;
    double least;
    double most;
};

constexpr std::array constants{
#define KGRADE_FITTED(name, value, least, most) Constant{#name, &Fitted::name, least, most},
#include "estimate/fitted.def"
#undef KGRADE_FITTED
};

/// It grows with the square of a small error and with the size of a large one, so no single kernel decides the fit.
/// A kernel counts the same however many cards have timed it.
double loss_of(const TimedSet& set, const Fitted& fitted) {
    constexpr double small_error = 0.15;
    constexpr double weight_of_ragged_shape = 0.5;
    double loss = 0;
    for (const TimedKernel& kernel : set.kernels) {
        const auto counts = set.counts.find(kernel.name);
        if (kernel.held_out || counts == set.counts.end()) continue;
        double sum = 0;
        double cards = 0;
        for (std::size_t card = 0; card < set.cards.size(); ++card) {
            if (!kernel.was_timed_on(card)) continue;
            const double estimated = estimate_milliseconds(counts->second, set.cards[card], fitted).value();
            sum += std::hypot(std::log(estimated / kernel.milliseconds[card]), small_error) - small_error;
            ++cards;
        }
        if (cards > 0) loss += (kernel.is_at_timed_shape() ? 1 : weight_of_ragged_shape) * sum / cards;
    }
    return loss;
}

/// Moves one constant at a time, in ever smaller steps.
void fit(const TimedSet& set) {
    Fitted best;
    double least_loss = loss_of(set, best);
    for (const double step : {1.5, 1.2, 1.1, 1.04, 1.015}) {
        for (bool improved = true; improved;) {
            improved = false;
            for (const Constant& constant : constants) {
                for (const double factor : {step, 1 / step}) {
                    Fitted tried = best;
                    tried.*constant.value = std::clamp(best.*constant.value * factor, constant.least, constant.most);
                    const double loss = loss_of(set, tried);
                    constexpr double least_gain = 1e-4;
                    if (loss > least_loss * (1 - least_gain)) continue;
                    best = tried;
                    least_loss = loss;
                    improved = true;
                }
            }
        }
    }
    for (const Constant& constant : constants) fmt::print("{}\t{:.3g}\n", constant.name, best.*constant.value);
    fmt::print("loss\t{:.2f}\n", least_loss);
}

void print_errors(const TimedSet& set) {
    fmt::print("families\tshape\tcard\ttimes\twithheld\tmedian\tnine in ten\tworst\tpairs in order\n");
    for (const bool held_out : {true, false}) {
        for (const bool at_timed_shape : {true, false}) {
            for (std::size_t card = 0; card < set.cards.size(); ++card) {
                const std::vector<TimedKernel> kernels = set.part(held_out, at_timed_shape, card);
                if (kernels.empty()) continue;
                const Accuracy accuracy = accuracy_of(set, kernels, card);
                fmt::print("{}\t{}\t{}\t{}\t{}\t{:.1f}%\t{:.1f}%\t{:.0f}%\t{:.1f}%\n", held_out ? "held out" : "fitted",
                           at_timed_shape ? "timed" : "ragged", timed_cards[card], accuracy.times, accuracy.withheld,
                           100 * accuracy.median_error, 100 * accuracy.error_of_nine_in_ten, 100 * accuracy.worst_error,
                           100 * accuracy.pairs_in_order);
            }
        }
    }
}

void list_times(const TimedSet& set) {
    for (const TimedKernel& kernel : set.kernels) {
        const auto counts = set.counts.find(kernel.name);
        if (counts == set.counts.end()) continue;
        for (std::size_t card = 0; card < set.cards.size(); ++card) {
            if (!kernel.was_timed_on(card)) continue;
            const CaseEstimate estimate = estimate_case(counts->second, 1, set.cards[card]).value();
            fmt::print("{}\t{}\t{}\t{}\t{:.4g}\t{:.4g}", kernel.name.kernel, kernel.name.case_name,
                       kernel.held_out ? "held out" : "fitted", timed_cards[card], kernel.milliseconds[card],
                       estimate.milliseconds);
            for (const LimitTime& limit : estimate.launches.front().limits) {
                fmt::print("\t{} {:.3g}", name_of(limit.limit), limit.milliseconds);
            }
            fmt::print("\n");
        }
    }
}

void print_counts(const std::string& prefix) {
    const auto is_wanted = [&](const std::string& kernel) { return kernel.starts_with(prefix); };
    fmt::print("{}", counts_heading());
    for (const auto& [name, counts] : recount(TimedSet::load_times(), is_wanted))
        fmt::print("{}", counts_rows(name, counts));
}

int run(const std::vector<std::string>& arguments) {
    const std::string command = arguments.empty() ? "" : arguments.front();
    if (command == "errors") {
        print_errors(TimedSet::load());
    } else if (command == "list") {
        list_times(TimedSet::load());
    } else if (command == "fit") {
        fit(TimedSet::load());
    } else if (command == "count") {
        print_counts(arguments.size() > 1 ? arguments[1] : "");
    } else {
        fmt::print(stderr, "usage: estimates errors | list | fit | count [PREFIX]\n");
        return 2;
    }
    return 0;
}

}  // namespace
}  // namespace kgrade

int main(int count, char** words) {
    try {
        return kgrade::run({words + 1, words + count});
    } catch (const std::exception& error) {
        fmt::print(stderr, "estimates: {}\n", error.what());
        return 1;
    }
}
