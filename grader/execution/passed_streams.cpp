#include "execution/passed_streams.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "system/error.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

bool output_and_errors_meet() {
    struct stat output {};
    struct stat errors {};
    if (fstat(STDOUT_FILENO, &output) != 0 || fstat(STDERR_FILENO, &errors) != 0) return false;
    return output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

}  // namespace

PassedStreams::PassedStreams(std::function<void()> before_output) : before_output_(std::move(before_output)) {
    outputs_.push_back({.destination = stdout});
    if (!output_and_errors_meet()) outputs_.push_back({.destination = stderr});
    for (const Output& output : outputs_) fcntl(output.pipe.ours.get(), F_SETFL, O_NONBLOCK);
    if (isatty(STDIN_FILENO) == 0) return;
    typing_ = make_pipe();
    fcntl(typing_->theirs.get(), F_SETFL, O_NONBLOCK);
}

int PassedStreams::input() const { return typing_ ? typing_->ours.get() : STDIN_FILENO; }

/// A job in the background would be stopped for reading the terminal.
bool PassedStreams::awaits_typing() const {
    if (!typing_ || !typing_->theirs || !typed_.empty()) return false;
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground < 0 || foreground == getpgrp();
}

std::vector<pollfd> PassedStreams::watched() const {
    std::vector<pollfd> watched;
    if (awaits_typing()) watched.push_back({.fd = STDIN_FILENO, .events = POLLIN});
    for (const Output& output : outputs_) watched.push_back({.fd = output.pipe.ours.get(), .events = POLLIN});
    return watched;
}

bool PassedStreams::pass_on() {
    pass_typing_on();
    bool printed = false;
    for (Output& output : outputs_) {
        if (pass_on(output)) printed = true;
    }
    return printed;
}

void PassedStreams::pass_typing_on() {
    pollfd terminal{.fd = STDIN_FILENO, .events = POLLIN};
    if (awaits_typing() && poll(&terminal, 1, 0) > 0) {
        char line[4 * kibibyte];
        const ssize_t got = read(STDIN_FILENO, line, sizeof line);
        if (got > 0) typed_.assign(line, static_cast<std::size_t>(got));
        if (got <= 0) typing_->theirs = Descriptor();
    }
    if (typed_.empty()) return;
    const ssize_t taken = write(typing_->theirs.get(), typed_.data(), typed_.size());
    if (taken > 0) typed_.erase(0, static_cast<std::size_t>(taken));
}

bool PassedStreams::pass_on(Output& output) {
    char block[64 * kibibyte];
    const ssize_t got = read(output.pipe.ours.get(), block, sizeof block);
    if (got <= 0) return false;
    const auto bytes = static_cast<std::size_t>(got);
    before_output_();
    if (std::fwrite(block, 1, bytes, output.destination) != bytes || std::fflush(output.destination) != 0) {
        throw_system_error("cannot write the program's output");
    }
    output.is_in_mid_line = block[bytes - 1] != '\n';
    return true;
}

}  // namespace kgrade
