#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

namespace kgrade {

/// A site's launcher at work. Unlike a Child it is asked to stop, not killed, so that it can give its node back.
class Launched {
public:
    Launched(const std::string& shell_command, const std::filesystem::path& log);
    Launched(const Launched&) = delete;
    Launched& operator=(const Launched&) = delete;
    ~Launched();

    bool ended();

private:
    pid_t pid_ = 0;
};

/// Quoted, if a shell would need it to be.
std::string shell_word(std::string_view text);

}  // namespace kgrade
