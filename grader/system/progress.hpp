#pragma once

#include <unistd.h>

#include <mutex>
#include <string>
#include <string_view>

#include "system/clock.hpp"

namespace kgrade {

/// How far long work has come, on stderr: one changing line on a terminal, and a line now and then in a log. Any
/// thread may call it.
class Progress {
public:
    explicit Progress(std::size_t total = 0) : total_(total) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// For many items: "120 of 400 done, about 2 min left". The last such line stays.
    void advance(std::size_t more = 1, const std::string& remark = {});
    /// For items that each deserve a line that stays: "[3/8] outcome".
    void finish_item(std::string_view outcome);
    /// For work that has no items: "step: 40%". A log gets every tenth, and a terminal is left clean.
    void show_share(std::string_view step, double share);

private:
    [[nodiscard]] std::string count_line() const;
    void redraw(const std::string& line, const char* closing);

    std::mutex mutex_;
    bool on_terminal_ = isatty(STDERR_FILENO) != 0;
    std::size_t total_;
    std::size_t done_ = 0;
    std::string remark_;
    std::string share_line_;
    const char* closing_ = "";  ///< What ends or erases the changing line.
    Clock::time_point start_ = Clock::now();
    Clock::time_point logged_ = Clock::now();
};

/// "40 s", "3 min", "1 h 20 min".
std::string duration_text(double seconds);

}  // namespace kgrade
