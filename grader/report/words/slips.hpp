// What the words for the kinds of slips have in common.
#pragma once

#include <optional>
#include <string>

#include "report/words/story.hpp"

namespace kgrade {

// Each is empty for a slip of another file's.
std::optional<FindingWords> gap_slip_words(const Story& story);
std::optional<FindingWords> index_slip_words(const Story& story);
std::optional<FindingWords> term_slip_words(const Story& story);
std::optional<FindingWords> member_slip_words(const Story& story);
std::optional<FindingWords> number_slip_words(const Story& story);

/// "4 x 2 blocks of 16 x 16 threads".
std::string grid_text(const KernelLaunch& launch);

class SlipPhrases {
protected:
    /// The story must have a slip.
    explicit SlipPhrases(const Story& story);

    [[nodiscard]] std::string compared(std::size_t side) const;
    /// ", where it compares 4 with 4", or ", where `i < n` is 4 < 4".
    [[nodiscard]] std::string test() const;
    /// "; line 20 makes `tiles` from `k / 16`". Empty if the slip has none.
    [[nodiscard]] std::string definition() const;
    [[nodiscard]] std::string other_line() const;
    [[nodiscard]] std::string found_array() const;
    /// Whether the element should count inputs, and not add them up.
    [[nodiscard]] bool is_a_count() const;
    /// How the slip's unused index should go into a place.
    [[nodiscard]] std::string use_of_index() const;
    /// Opens with the slip's misstep, if it has one. `verb` is what a thread does to its share.
    [[nodiscard]] FindingWords after_misstep(FindingWords words, const char* verb) const;

    const Story& story_;
    const Slip& slip_;
    std::string element_;
    std::string output_;
    std::string doer_;
    std::string found_;
    std::string wanted_;
};

}  // namespace kgrade
