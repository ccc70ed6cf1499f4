#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

namespace kgrade::testing {

/// Sets variables of this process's environment, and puts them back when it goes.
class ScopedVariables {
public:
    ScopedVariables() = default;
    ScopedVariables(const ScopedVariables&) = delete;
    ScopedVariables& operator=(const ScopedVariables&) = delete;
    ~ScopedVariables() {
        for (const auto& [name, value] : before_) {
            unsetenv(name.c_str());
            if (value) setenv(name.c_str(), value->c_str(), 1);
        }
    }

    void set(const std::string& name, const std::string& value) {
        const char* old = std::getenv(name.c_str());
        before_.emplace(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
        setenv(name.c_str(), value.c_str(), 1);
    }

private:
    std::map<std::string, std::optional<std::string>> before_;
};

}  // namespace kgrade::testing
