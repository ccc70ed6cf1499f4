#pragma once

#include <mutex>
#include <string>

#include "system/descriptor.hpp"

namespace kgrade {

/// "120 of 400 done, about 2 min left", on stderr: one changing line on a terminal, and a line now and then in a log.
class Progress {
public:
    explicit Progress(std::size_t total) : total_(total) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// From any thread.
    void advance(std::size_t more = 1, const std::string& remark = {});

private:
    std::mutex mutex_;
    std::size_t total_;
    std::size_t done_ = 0;
    std::string remark_;
    bool line_open_ = false;
    Clock::time_point start_ = Clock::now();
    Clock::time_point logged_ = Clock::now();
};

/// "40 s", "3 min", "1 h 20 min".
std::string duration_text(double seconds);

}  // namespace kgrade
