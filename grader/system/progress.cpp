#include "system/progress.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>

#include "system/encoding.hpp"

namespace kgrade {

std::string duration_text(double seconds) {
    const long minutes = std::lround(seconds / 60);
    if (seconds < 90) return fmt::format("{:.0f} s", std::ceil(seconds));
    if (minutes < 60) return fmt::format("{} min", minutes);
    if (minutes < 48L * 60) return fmt::format("{} h {} min", minutes / 60, minutes % 60);
    return fmt::format("{} d {} h", minutes / 60 / 24, minutes / 60 % 24);
}

Progress::~Progress() {
    if (line_open_) std::fputs("\n", stderr);
}

void Progress::advance(std::size_t more, const std::string& remark) {
    const std::lock_guard lock(mutex_);
    const bool news = std::exchange(remark_, remark) != remark;
    if (more == 0 && !news) return;
    done_ += more;
    const double spent = seconds_since(start_);
    std::string line = fmt::format("{} of {} done", done_, total_);
    if (done_ >= total_) {
        line += " in " + duration_text(spent);
    } else if (done_ > 0) {
        line += fmt::format(", about {} left", duration_text(spent / done_ * (total_ - done_)));
    }
    if (!remark.empty()) line += "; " + printable(remark);
    if (isatty(STDERR_FILENO) != 0) {
        std::fputs(("\r" + line + "\x1b[K").c_str(), stderr);
        line_open_ = true;
    } else if (news || done_ >= total_ || seconds_since(logged_) >= 10) {
        std::fputs((line + "\n").c_str(), stderr);
        logged_ = Clock::now();
    }
}

}  // namespace kgrade
