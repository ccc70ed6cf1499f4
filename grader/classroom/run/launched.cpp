#include "classroom/run/launched.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {

Launched::Launched(const std::string& shell_command, const std::filesystem::path& log) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0666);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    const std::string line = "exec " + shell_command;
    const char* const arguments[] = {"sh", "-c", line.c_str(), nullptr};
    errno = posix_spawn(&pid_, "/bin/sh", &actions, nullptr, const_cast<char* const*>(arguments), environ);
    if (errno != 0) throw_system_error("cannot start the launcher");
    posix_spawn_file_actions_destroy(&actions);
}

Launched::~Launched() {
    if (ended()) return;
    kill(pid_, SIGTERM);
    waitpid(pid_, nullptr, 0);
}

bool Launched::ended() {
    if (pid_ != 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
    return pid_ == 0;
}

std::string shell_word(std::string_view text) {
    const bool plain = !text.empty() && std::all_of(text.begin(), text.end(), [](const char& letter) {
        return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
               contains("/._-@:+", std::string_view(&letter, 1));
    });
    return plain ? std::string(text) : "'" + replace_all(text, "'", "'\\''") + "'";
}

}  // namespace kgrade
