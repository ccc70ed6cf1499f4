// What kgrade and the process of an oracle, a generator or a checker send each other.
//
//   kgrade:       a Request; for each array a Source and its bytes; the indices; the pattern; the Changes
//   the process:  any number of Replies that are `working`, and one more; if it is `answered`, its parcels, each as a
//   64-bit length and so many bytes
#pragma once

#include <csignal>
#include <cstdint>

#include "values/recipe.hpp"

namespace kgrade::oracle_program {

constexpr int socket_descriptor = 3;
/// Asks a process that only sleeps to say where, and to end.
constexpr int wake_signal = SIGUSR1;

/// Each is answered with the parcels named here.
enum class Task {
    describe,  ///< One byte: whether an oracle works in one pass.
    range,     ///< The wanted elements of one output, as Reals.
    one_pass,  ///< The one output that is wanted.
    generate,  ///< Each array; no bytes for one that is still what its recipe makes.
    check,     ///< The message.
};

struct Request {
    Task task = Task::describe;
    int sources = 0;
    int output = 0;      ///< The place of an oracle's wanted output among the sources.
    int real_bytes = 0;  ///< The size of an oracle's `Real`.
    std::uint64_t output_count = 0;
    std::uint64_t index_count = 0;  ///< 0 for every element.
    std::uint64_t pattern_bytes = 0;
    /// With any, an oracle is run once for each, and the one parcel has the chosen elements of each run, as doubles.
    std::uint64_t change_count = 0;
    std::uint64_t random_key = 0;
    std::uint64_t random_stream = 0;
    double stalled_seconds = 0;  ///< The processor time that may pass with no new element.
    std::uint64_t memory_bytes = 0;
    double seconds_between_reports = 0;  ///< Of processor time. With 0, no Reply is `working`.
};

struct Change {
    std::uint64_t source = 0;
    std::int64_t index = 0;
    double value = 0;
};

enum class Origin { zeros, bytes, recipe };

struct Source {
    Origin origin = Origin::zeros;
    ElementType sent_type = ElementType::float32;
    ElementType held_type = ElementType::float32;  ///< As staff's code sees it: the same, or float32 or float64.
    std::uint64_t count = 0;
    Recipe recipe;
};

/// After any but the first two, the process ends.
enum class Outcome {
    answered,
    working,         ///< With `share`.
    bad_index,       ///< With `source` and `index`.
    past_the_end,    ///< Of `source`, through a pointer.
    stored_outside,  ///< Of a range's elements.
    stalled,
    asleep,
    out_of_memory,
    refused,  ///< By `kgrade::require`, with `text`.
    threw,    ///< With `text`.
    ending,   ///< By a signal or by `exit`. How the process ends tells which.
};

struct Reply {
    static constexpr int most_frames = 64;
    static constexpr int most_text = 400;

    Outcome outcome = Outcome::answered;
    int parcels = 0;
    double seconds = 0;  ///< Of staff's code alone.

    double share = 0;  ///< Of an oracle's wanted elements, that it has stored.
    int source = 0;
    std::int64_t index = 0;
    char text[most_text] = {};
    int line = 0;  ///< If it is not known, `frames` may tell.
    int frame_count = 0;
    std::uint64_t frames[most_frames] = {};  ///< An address within each call under way, innermost first.
};

}  // namespace kgrade::oracle_program
