#pragma once

#include <string>

#include "author/validation/remark.hpp"

namespace kgrade {

/// Prints remarks as they come, and counts them.
class RemarkPrinter {
public:
    void print(const Remark& remark);

    /// "1 error, 2 warnings".
    [[nodiscard]] std::string totals() const;
    [[nodiscard]] bool has_errors() const { return errors_ > 0; }

private:
    int errors_ = 0;
    int warnings_ = 0;
};

}  // namespace kgrade
