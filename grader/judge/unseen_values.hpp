// Values for the calls that follow a case's first: timed runs, and repeats with scrambled read-backs. No submission
// meets a draw twice, so an answer that it keeps is of no use to it.
//
// A recipe costs nothing to draw. A generator's values, or the answers of a one-pass oracle, take seconds at a large
// shape, so the submissions of a class share those draws. They come from random seeds that are stored nowhere, and a
// worker that has held one serves no other submission.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "problem/problem.hpp"
#include "system/job_limits.hpp"

namespace kgrade {

/// The costly draws that one judge keeps for all of its submissions. Many threads may use it.
class SharedDraws {
public:
    explicit SharedDraws(std::uint64_t most_bytes = room_within(usable_memory_bytes())) : room_(most_bytes) {}

    /// What draws may take of a job's memory. The rest is for its builds.
    static std::uint64_t room_within(std::uint64_t memory_bytes);

    /// Makes the case's first `count` draws, side by side, as far as there is room to keep them.
    void stock(const std::string& case_name, std::size_t count, const std::function<Trial()>& make);

    /// The draw of this number for the case. One that it has no room for is made for the caller alone.
    Trial get(const std::string& case_name, std::size_t number, const std::function<Trial()>& make);

private:
    /// A draw with its answers in their own types, which take up to 16 times less room than `Number`s.
    class Packed {
    public:
        explicit Packed(Trial draw);
        [[nodiscard]] Trial unpacked() const;
        [[nodiscard]] std::uint64_t bytes() const;

    private:
        Trial rest_;
        std::vector<Array> answers_;
    };

    struct CaseDraws {
        std::deque<Packed> kept;  ///< None ever moves, so one may be read without the lock.
        std::uint64_t bytes_each = 0;
    };

    void keep_if_room(CaseDraws& draws, Packed draw);

    std::mutex mutex_;
    std::uint64_t room_;
    std::map<std::string, CaseDraws> cases_;
};

/// What outputs are held to, where the trial does not have every value.
enum class Authority {
    oracle,     ///< On the host: a sample of the elements, or all if its rule needs all.
    reference,  ///< Every element of a plain output, on the card. The oracle judges any other output.
};

/// One submission's draws on one device.
class UnseenValues {
public:
    /// With no `shared`, every draw is made for this submission alone.
    UnseenValues(const Problem& problem, SharedDraws* shared) : problem_(problem), shared_(shared) {}

    /// Whether a draw takes so long, to make or to send, that there should be few.
    [[nodiscard]] bool is_costly(const Trial& trial, Authority authority) const;
    /// Whether other submissions get the same draws.
    [[nodiscard]] bool is_shared(const Trial& trial, Authority authority) const;

    /// Has the shared draws for so many runs made now, so that no card waits for them later.
    void stock(const Trial& trial, Authority authority, std::size_t runs);
    /// The case on new values. It has `outputs` only where the oracle is to judge them.
    Trial next(const Trial& trial, Authority authority);
    /// The same, on fresh inputs that the caller has made.
    [[nodiscard]] Trial draw_of(const Trial& trial, Arrays inputs, Authority authority) const;

private:
    [[nodiscard]] Trial make(const Trial& trial, Authority authority) const;

    const Problem& problem_;
    SharedDraws* shared_;
    std::map<std::string, std::size_t> taken_;  ///< From `shared_`, by case.
};

}  // namespace kgrade
