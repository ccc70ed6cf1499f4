// A trace in an assignment's terms: which input a value is, and which step an output's element comes of.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "analysis/story/terms.hpp"
#include "judge/rerun.hpp"
#include "result/story.hpp"

namespace kgrade {

/// The bytes of a step's result from `within` on.
struct Source {
    StepId step = no_step;
    std::uint32_t within = 0;
};

/// Where an element of an output comes from.
struct Root {
    std::vector<Source> addends;  ///< One, unless host code added up what it had copied back.
    std::uint32_t place = 0;      ///< The memory that held it last, and where in that.
    std::uint64_t offset = 0;
    std::uint32_t download = 0;  ///< The transfer that took it to the host.
    std::uint32_t via = 0;       ///< The last copy before that.
};

/// Into `Trace::blocks`.
inline std::uint32_t block_of(ThreadId thread) { return thread / threads_per_traced_block; }

Number number_of(std::uint64_t bits, NumberForm form);
NumberForm form_of(ElementType type);

class Flow {
public:
    Flow(const Assignment& assignment, const Trial& trial, TracedRun run, const Rerun& rerun, Rerun::Code code);

    [[nodiscard]] const Trace& trace() const { return *run_.trace; }
    [[nodiscard]] const TraceStep& step(StepId id) const { return trace().steps.at(id); }
    [[nodiscard]] const TracedPlace& place(std::uint32_t id) const { return trace().places.at(id); }
    [[nodiscard]] const Assignment& assignment() const { return assignment_; }
    [[nodiscard]] const Trial& trial() const { return trial_; }
    [[nodiscard]] const Array& got(const std::string& output) const { return run_.got.at(output); }
    [[nodiscard]] bool is_as_written() const { return code_ == Rerun::Code::as_written; }
    [[nodiscard]] std::string line_text(const SourceLine& where) const { return rerun_.submission().line_text(where); }
    [[nodiscard]] const Submission& submission() const { return rerun_.submission(); }
    /// The student's function that is called first.
    [[nodiscard]] std::string entry() const { return rerun_.has_main() ? "main" : assignment_.function; }
    /// Into `Trace::launches`.
    [[nodiscard]] std::uint32_t launch_of(ThreadId thread) const { return trace().blocks.at(block_of(thread)).launch; }
    [[nodiscard]] bool is_shared(std::uint32_t id) const { return place(id).storage.kind == StorageKind::shared; }
    /// By an earlier call in the same process.
    [[nodiscard]] bool was_written_before(const Storage& storage) const;
    /// Counts the work of multiplying out, for all elements together. False once there has been too much.
    [[nodiscard]] bool affords_expansion(std::uint64_t work) const;

    /// Empty where host code made it in a way that cannot be told.
    [[nodiscard]] std::optional<Root> root_of(const std::string& output, std::uint64_t element) const;
    /// Back through all that only moves a value, to where it was made or given. `passed` is told of each such step.
    /// Throws once all calls together have gone too far.
    [[nodiscard]] Source origin_of(Source source, const std::function<void(StepId)>& passed = {}) const;
    /// The element that the bytes at an origin are, if they are all of one.
    [[nodiscard]] std::optional<InputElement> input_at(Source origin) const;
    /// The same for a source that may have been moved.
    [[nodiscard]] std::optional<InputElement> input_of(Source source) const { return input_at(origin_of(source)); }

    /// The steps that the sources come of, rising. `with_reasons` adds those that chose addresses and branches.
    [[nodiscard]] std::vector<StepId> ancestors(const std::vector<Source>& sources, bool with_reasons) const;
    /// Rising.
    [[nodiscard]] std::vector<InputElement> inputs_among(const std::vector<StepId>& steps) const;
    /// The elements that a load reads from where they were given, or from a copy of that. A constant that is an element
    /// passed by value counts as a load.
    [[nodiscard]] std::vector<InputElement> inputs_read_by(const TraceStep& load) const;
    /// For each step, whether the element has a part in it.
    [[nodiscard]] std::vector<bool> descendants(InputElement element, bool with_reasons) const;

    // For a story.
    [[nodiscard]] Spot spot_of(InputElement element) const;
    [[nodiscard]] Spot spot_in(std::uint32_t place, std::uint64_t offset, unsigned element_bytes) const;
    /// Of a load or a store. `form` is that of a value in memory that has no type of its own.
    [[nodiscard]] Spot spot_of(const TraceStep& access, NumberForm form) const;
    [[nodiscard]] Deed deed_of(ThreadId thread, std::uint32_t line) const;
    [[nodiscard]] Deed deed_of(const TraceStep& one) const { return deed_of(one.thread, one.line); }
    [[nodiscard]] Deed host_deed(std::uint64_t host_site) const;
    /// At the line that made it, or else at `inside`, where the launch is staff's.
    [[nodiscard]] Deed launch_deed(const TraceStep& inside) const;
    [[nodiscard]] Term term_of(const Factors& factors, const Weight& weight) const;

private:
    /// Where an upload's bytes lie in an input.
    struct Match {
        std::uint32_t argument;
        std::int64_t first;  ///< In bytes.
        std::size_t element_bytes;
    };

    void note_host_values();
    [[nodiscard]] std::optional<InputElement> host_element_at(Source origin) const;
    [[nodiscard]] std::optional<Match> match_of(const TracedTransfer& upload) const;
    [[nodiscard]] std::optional<Match> match_at(Source origin) const;
    [[nodiscard]] std::optional<Root> root_on_host(const std::string& output, std::uint64_t element) const;
    [[nodiscard]] std::optional<Root> sum_on_host(const Array& got) const;
    [[nodiscard]] Root root_in(const Snapshot& snapshot, std::uint64_t offset) const;

    const Assignment& assignment_;
    const Trial& trial_;
    TracedRun run_;
    const Rerun& rerun_;
    Rerun::Code code_;
    std::vector<std::optional<Match>> of_place_;
    std::vector<std::optional<Match>> of_transfer_;
    /// The floats of the host's inputs, by their bits, if those could be nothing else.
    std::map<std::uint32_t, InputElement> host_values_;
    mutable std::map<std::uint64_t, SourceLine> host_lines_;
    mutable std::uint64_t moves_followed_ = 0;
    mutable std::uint64_t expansion_work_ = 0;
};

}  // namespace kgrade
