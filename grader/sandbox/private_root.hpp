// Confining files without Landlock. In a user namespace of its own, any user's process may mount. It builds a root
// folder that holds only what it may reach, and moves in. Its filter then refuses every call that could lead out, and
// the namespace keeps it from other processes' files under /proc.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sandbox/root_plan.hpp"

namespace kgrade {

class PrivateRoot {
public:
    explicit PrivateRoot(const Command& command);

    /// Safe after fork. It leaves the caller in the new root folder, with all capabilities in the new namespace.
    [[nodiscard]] bool enter() const;

private:
    struct Step {
        RootStep::Action action;
        std::string source;
        std::string target;
    };

    [[nodiscard]] bool enter_namespaces() const;
    [[nodiscard]] bool take(const Step& step) const;

    std::string site_;  ///< Where the root is built.
    std::string closed_file_;
    std::string user_map_;
    std::string group_map_;
    std::vector<Step> steps_;
};

/// For a setting of the calling process under /proc. Safe after fork.
bool write_setting(const char* file, std::string_view value);

}  // namespace kgrade
