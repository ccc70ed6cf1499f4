#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace kgrade {

/// One line of what `validate` or `dataset verify` has found.
struct Remark {
    enum class Level { ok, warning, error };

    Level level = Level::ok;
    std::string subject;
    std::string message;
    std::string line_to_add;  ///< To the spec. It is shown whole, on a line of its own, so that it can be copied.

    static Remark ok(std::string subject, std::string message) {
        return {.level = Level::ok, .subject = std::move(subject), .message = std::move(message)};
    }
    static Remark warning(std::string subject, std::string message) {
        return {.level = Level::warning, .subject = std::move(subject), .message = std::move(message)};
    }
    static Remark error(std::string subject, std::string message) {
        return {.level = Level::error, .subject = std::move(subject), .message = std::move(message)};
    }
};

inline void add_remark(std::vector<Remark>& remarks, std::optional<Remark> remark) {
    if (remark) remarks.push_back(std::move(*remark));
}

}  // namespace kgrade
