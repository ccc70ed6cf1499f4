// What the end-to-end tests share.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report/words.hpp"
#include "result/result.hpp"
#include "result/result_json.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "tests/refusal.hpp"

namespace kgrade::testing {

/// Whether this run of the tests is for the card: KGRADE_TEST_DEVICE=gpu. The same test then runs on it.
bool on_gpu();

struct Ran {
    int status = 0;
    std::string out;
    std::string err;
};

/// Any program, by its path. `environment` goes before the test's own, as "NAME=value".
Ran run_program(std::vector<std::string> arguments, const fs::path& folder = {},
                std::vector<std::string> environment = {});
/// The built kgrade, in `folder` or else the checkout.
Ran run_kgrade(std::vector<std::string> arguments, const fs::path& folder = {},
               std::vector<std::string> environment = {});

/// `kgrade check --json` of this source as kernel.cu, on the device of this run.
Result check_source(const std::string& assignment, const std::string& source, std::vector<std::string> options = {});

/// A shipped file, by its path in the checkout.
std::string shipped(const std::string& path);
/// Makes `folder` a course with a copy of one shipped assignment.
void copy_course(const std::string& assignment, const fs::path& folder);
/// Replaces text that must be there.
void edit_file(const fs::path& file, std::string_view from, std::string_view to);

/// The first finding of the kind. The test stops if there is none.
Finding finding_of(const Result& result, FindingKind kind);

/// A right kernel for add, `add<<<(count + 255) / 256, 256>>>(a, b, c, count)`, on line 1, then a `solve` that starts
/// on line 2 and has `body` from line 3. It has `count`, and `launch(a, b, c)`.
std::string add_solution(const std::string& body, const std::string& before = "");

}  // namespace kgrade::testing

// doctest builds a message inside its reporter's lock, where a second assertion would deadlock, so `text` is worked out
// first.
#define CHECK_CONTAINS(text, part)                                         \
    do {                                                                   \
        const std::string checked_text(text);                              \
        CHECK_MESSAGE(kgrade::contains(checked_text, part), checked_text); \
    } while (false)
#define CHECK_VERDICT(result, wanted) \
    CHECK_MESSAGE((result).verdict == kgrade::Verdict::wanted, kgrade::to_json_line(result))
