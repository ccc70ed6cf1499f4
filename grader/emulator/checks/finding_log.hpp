#pragma once

#include <string_view>
#include <vector>

#include "result/finding.hpp"

namespace kgrade::emulator {

/// One call's findings. Those of one kind and severity, about the same lines and subject, fold into the first.
class FindingLog {
public:
    /// Counts a repeat and returns true, or returns false for a first, whose words are then worth composing.
    bool repeat(FindingKind kind, Severity severity, const SourceLine& where, const SourceLine& related,
                std::string_view subject, std::uint64_t count);
    void add(Finding finding, std::string_view subject = {});
    [[nodiscard]] bool has_errors() const { return has_errors_; }
    [[nodiscard]] bool has_error_at(FindingKind kind, const SourceLine& line) const;
    /// A warning is left out where its line has an error of the same kind.
    std::vector<Finding> take();

private:
    struct Entry {
        Finding finding;
        std::string subject;
    };

    [[nodiscard]] bool is_full(FindingKind kind, Severity severity) const;

    std::vector<Entry> entries_;
    bool has_errors_ = false;
};

}  // namespace kgrade::emulator
