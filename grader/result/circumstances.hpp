// What a result says about the run, as against the submission.
#pragma once

#include <optional>
#include <string>

#include "result/finding.hpp"
#include "spec/technique.hpp"
#include "system/stored_names.hpp"

namespace kgrade {

enum class DeviceKind { emulator, gpu };

constexpr auto stored_names(DeviceKind) { return std::array{"emulator", "gpu"}; }

/// The emulator's checks.
enum class Check { bounds, alignment, races, unset_values, barriers };

constexpr auto stored_names(Check) { return std::array{"bounds", "alignment", "races", "unset values", "barriers"}; }

/// Why speed was not measured.
struct SpeedObstacle {
    enum class Reason {
        no_gpu,
        no_reference,
        not_a_listed_shape,
        not_the_course_card,  ///< `card` is the course's.
        not_the_class_card,   ///< `card` is the one that it was timed on.
        card_busy,
        below_floor,
        stored_words,
    };

    Reason reason = Reason::no_gpu;
    std::string card;
    std::string stored_words;
};

constexpr auto stored_names(SpeedObstacle::Reason) {
    return std::array{"no_gpu",    "no_reference", "not_a_listed_shape", "not_the_course_card", "not_the_class_card",
                      "card_busy", "below_floor",  "stored_words"};
}

/// Why there is no grade.
struct NotGraded {
    enum class Reason {
        grader_fault,  ///< `error` is the exception's text, and `finding` is what it found in the course's code.
        unsupported_call,
        emulator_gap,
        grader_gap,
        too_large_for_emulator,
        technique_unseen,  ///< The emulator could not run far enough to see `technique`.
        // What a student is told in place of the others.
        withheld_unsupported,
        withheld_fault,
    };

    Reason reason = Reason::grader_fault;
    std::string error;
    std::optional<Finding> finding;
    std::optional<Technique> technique;
};

constexpr auto stored_names(NotGraded::Reason) {
    return std::array{"grader_fault",           "unsupported_call", "emulator_gap",         "grader_gap",
                      "too_large_for_emulator", "technique_unseen", "withheld_unsupported", "withheld_fault"};
}

struct Notice {
    enum class Reason {
        card_passed_over,  ///< `text` is the error that says why.
        no_landlock,
        smaller_shape,    ///< The case `name` ran at `ran_sizes`, not `listed_sizes`.
        source_not_utf8,  ///< The file `name` has bytes that are shown as escapes.
        stored_words,     ///< `text` is all that is known.
    };

    Reason reason = Reason::stored_words;
    std::string text;
    std::string name;
    std::string listed_sizes;
    std::string ran_sizes;
};

constexpr auto stored_names(Notice::Reason) {
    return std::array{"card_passed_over", "no_landlock", "smaller_shape", "source_not_utf8", "stored_words"};
}

}  // namespace kgrade
