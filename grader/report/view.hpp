// What is said about a result, and in which order. The terminal, the HTML pages and the exports only lay this out.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/speed_view.hpp"
#include "report/words.hpp"
#include "result/result.hpp"

namespace kgrade {

struct FindingView {
    Finding finding;
    FindingWords words;
    std::string headline;      ///< "kernel.cu:15: error: thread 3 reads ... [race]", as a compiler would have it.
    std::string heading;       ///< "error: race".
    std::string place;         ///< " at kernel.cu:15", or empty.
    std::string scope;         ///< "In readable (m=8 n=10), 96 times, and in 9 other cases."
    std::string consequences;  ///< A sentence on the findings that are folded under it, if any are.
    /// Its picture of wrong values adds nothing, since their cause stands above it.
    bool detail_is_redundant = false;

    /// Of a wrong image, or else null. A report that draws it shows `values_beside_image` in place of the detail.
    [[nodiscard]] const ErrorMap* image() const;
    [[nodiscard]] std::string values_beside_image() const;
};

struct CaseView {
    CaseResult result;
    std::string remark;       ///< Why it did not pass, in a word or two.
    std::string explanation;  ///< A line for each of its errors, for a reader who sees this case alone.
};

struct PrintedView {
    std::string case_name;
    std::string text;
    std::size_t other_cases = 0;  ///< That printed something too.
};

struct ResultView {
    explicit ResultView(Result of);

    Result result;
    std::vector<std::string> notices;
    std::vector<FindingView> findings;
    std::vector<CaseView> cases;
    /// A failed build, or a solve that does nothing, is one failure and not twenty, so its cases need no listing.
    bool fails_as_one = false;
    std::string explanation;             ///< As a case's, of the errors that belong to no case.
    std::optional<PrintedView> printed;  ///< Of the first failing case that printed, or else of the first.
    SpeedView speed;
};

/// The start of a `FindingView::headline`. `file` stands in for a place that is unknown.
std::string headline_place(const Finding& finding, const std::string& file);
/// Its rest, from after the severity.
std::string headline_message(const Finding& finding, const FindingWords& words);
/// "Likely from this too: race on line 9, mismatch.", for the finding at `place`. Empty if none is folded under it.
std::string consequences_of(std::size_t place, const std::vector<Finding>& findings);

/// "kernel.cu:15".
std::string place_text(const SourceLine& where);

/// The card's name, or "emulator".
std::string device_text(const Result& result);

/// "12.16 of 30".
std::string subscore_text(const Subscore& subscore);

/// "12.16 of 30, at 0.165 times the reference's speed", or why there are no points.
std::string speed_text(const Result& result);

/// "70 of 70; 30 more need a GPU", "82.5 of 100", or "not graded".
std::string score_text(const Result& result);

/// "3,105 GB/s" or "9,132 GFLOP/s".
std::string rate_text(const Timing& timing, Rate rate);

}  // namespace kgrade
