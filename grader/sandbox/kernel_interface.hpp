// The parts of Linux's interface that are newer than the oldest headers kgrade is built against, those of Linux 4.18.
// The calls have the same numbers on every architecture.
#pragma once

#include <cstdint>

namespace kgrade {

namespace system_call {
constexpr long close_range = 436;
constexpr long landlock_create_ruleset = 444;
constexpr long landlock_add_rule = 445;
constexpr long landlock_restrict_self = 446;
}  // namespace system_call

constexpr unsigned close_range_at_exec = 1U << 2;

namespace landlock {

constexpr unsigned ask_for_version = 1;
constexpr int path_beneath = 1;

struct __attribute__((packed)) PathBeneath {
    std::uint64_t allowed_access;
    std::int32_t descriptor;
};

constexpr std::uint64_t execute = 1U << 0;
constexpr std::uint64_t write_file = 1U << 1;
constexpr std::uint64_t read_file = 1U << 2;
constexpr std::uint64_t read_folder = 1U << 3;
constexpr std::uint64_t remove_folder = 1U << 4;
constexpr std::uint64_t remove_file = 1U << 5;
constexpr std::uint64_t make_folder = 1U << 7;
constexpr std::uint64_t make_file = 1U << 8;
constexpr std::uint64_t refer = 1U << 13;     ///< From version 2.
constexpr std::uint64_t truncate = 1U << 14;  ///< From version 3.
constexpr std::uint64_t all_of_first_version = refer - 1;

}  // namespace landlock
}  // namespace kgrade
