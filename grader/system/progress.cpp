#include "system/progress.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>

#include "system/unicode.hpp"

namespace kgrade {
namespace {

constexpr double seconds_between_log_lines = 10;
constexpr int percent_between_log_lines = 10;

constexpr const char* keep_line = "\n";
constexpr const char* erase_line = "\r\x1b[K";

/// Work does not stop because its progress cannot be shown, so a failure to write is passed over.
void say(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

std::string duration_text(double seconds) {
    constexpr double most_shown_as_seconds = 90;
    constexpr long most_shown_as_hours = 48;
    if (seconds < most_shown_as_seconds) return fmt::format("{:.0f} s", std::ceil(seconds));
    const long minutes = std::lround(seconds / 60);
    if (minutes < 60) return fmt::format("{} min", minutes);
    const long hours = minutes / 60;
    if (hours < most_shown_as_hours) return fmt::format("{} h {} min", hours, minutes % 60);
    return fmt::format("{} d {} h", hours / 24, hours % 24);
}

Progress::~Progress() { std::fputs(closing_, stderr); }

void Progress::advance(std::size_t more, const std::string& remark) {
    const std::lock_guard lock(mutex_);
    const bool new_remark = remark != remark_;
    if (more == 0 && !new_remark) return;
    done_ += more;
    remark_ = remark;
    if (on_terminal_) {
        redraw(count_line(), keep_line);
    } else if (new_remark || done_ >= total_ || seconds_since(logged_) >= seconds_between_log_lines) {
        say(count_line() + "\n");
        logged_ = Clock::now();
    }
}

void Progress::finish_item(std::string_view outcome) {
    const std::lock_guard lock(mutex_);
    ++done_;
    say(fmt::format("{}[{}/{}] {}\n", closing_, done_, total_, printable(outcome)));
    closing_ = "";
}

void Progress::show_share(std::string_view step, double share) {
    const std::lock_guard lock(mutex_);
    int percent = static_cast<int>(100 * share);
    if (!on_terminal_) percent -= percent % percent_between_log_lines;
    const std::string line = fmt::format("{}: {}%", printable(step), percent);
    if (line == share_line_) return;
    share_line_ = line;
    if (on_terminal_) {
        redraw(line, erase_line);
    } else {
        say(line + "\n");
    }
}

std::string Progress::count_line() const {
    const double spent = seconds_since(start_);
    std::string line = fmt::format("{} of {} done", done_, total_);
    if (done_ >= total_) {
        line += " in " + duration_text(spent);
    } else if (done_ > 0) {
        line += fmt::format(", about {} left", duration_text(spent / done_ * (total_ - done_)));
    }
    if (!remark_.empty()) line += "; " + printable(remark_);
    return line;
}

void Progress::redraw(const std::string& line, const char* closing) {
    say(erase_line + line);
    closing_ = closing;
}

}  // namespace kgrade
