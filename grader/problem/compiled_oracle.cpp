#include "problem/compiled_oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <span>
#include <vector>

#include "compile/source_text.hpp"
#include "problem/bound_arguments.hpp"
#include "problem/oracle_build.hpp"
#include "problem/oracle_process.hpp"
#include "problem/oracle_program/messages.hpp"
#include "system/digest.hpp"
#include "system/files.hpp"
#include "system/health.hpp"

namespace kgrade {
namespace {

using oracle_program::Reply;
using oracle_program::Request;
using oracle_program::Source;
using ReplyOutcome = oracle_program::Outcome;

/// Some hundred times what a step of a plain loop takes.
constexpr double seconds_per_step = 1e-6;
/// Room for several copies of every array, in doubles.
constexpr std::uint64_t memory_per_element = 64;
/// Making an element from its recipe takes about as long as sending this many.
constexpr double recipe_cost = 8;

template <class Message>
void send_message(OracleProcess& process, const Message& message) {
    process.send(std::as_bytes(std::span(&message, 1)));
}

void send_bytes(OracleProcess& process, std::uint64_t count, std::span<const std::byte> bytes) {
    send_message(process, Source{.count = count, .bytes = bytes.size()});
    process.send(bytes);
}

/// An input that has both its bytes and its recipe goes as whichever is quicker for so many reads.
void send_input(OracleProcess& process, const Array& input, double likely_reads) {
    const bool few_reads = likely_reads * recipe_cost < static_cast<double>(input.count());
    if (input.is_recipe_only() || (input.recipe && few_reads)) {
        send_message(process, Source{.count = input.count(), .recipe = *input.recipe});
    } else {
        send_bytes(process, input.count(), input.bytes);
    }
}

std::string words_for_ending(const Ending& ending) {
    switch (ending.signal) {
        case 0: return fmt::format("it ends the program, with {}", ending.describe());
        case SIGFPE: return "it divides a whole number by zero; keep zero out of the divisor's 'values'";
        case SIGSEGV:
        case SIGBUS: return "it crashes on a bad address";
        case SIGABRT: return "it aborts, as on a failed assert or an exception that nothing catches";
        default: return fmt::format("it is ended by {}", ending.describe());
    }
}

class CompiledOracle : public Oracle {
public:
    CompiledOracle(const Toolchain& toolchain, Assignment assignment, const fs::path& source,
                   const OracleLimits& limits)
        : assignment_(std::move(assignment)), file_(source.string()), limits_(limits) {
        const std::string text = source_text(read_file(source), file_);
        digest_ = digest_of({text}).hex();
        program_ = build_oracle_program(toolchain, assignment_, text, file_);
    }

    [[nodiscard]] std::string digest() const override { return digest_; }

    [[nodiscard]] OracleAnswer answer(const OracleQuery& query) const override {
        throw_if_interrupted();
        const BoundArguments arguments(assignment_, query.sizes);
        const Request request = request_for(query, arguments);
        // Whatever is thrown from here on takes the process with it.
        std::unique_ptr<OracleProcess> process = take_process();
        send_query(*process, request, query, arguments);

        Reply reply;
        receive(*process, std::as_writable_bytes(std::span(&reply, 1)), query);
        require_answer(reply, request, query);
        OracleAnswer result{.seconds = reply.seconds};
        std::vector<double> values(wanted_count(request));
        receive(*process, std::as_writable_bytes(std::span(values)), query);
        result.values.assign(values.begin(), values.end());
        keep(std::move(process));
        return result;
    }

private:
    static std::uint64_t wanted_count(const Request& request) {
        if (request.index_count == 0) return request.output_count;
        return request.index_count;
    }

    /// What the spec says that one element of the output takes.
    [[nodiscard]] double flops_per_element(const Sizes& sizes, std::uint64_t output_count) const {
        const auto flops = static_cast<double>(kgrade::evaluate(assignment_.work.flops, sizes));
        return std::max(1.0, flops / static_cast<double>(output_count));
    }

    [[nodiscard]] Request request_for(const OracleQuery& query, const BoundArguments& arguments) const {
        const BoundArgument& output = arguments.at(query.output);
        const std::uint64_t elements = arguments.total_elements();
        // Before its first element, an oracle may pass over every input. Asked for all, it may do all the work first.
        double steps = flops_per_element(query.sizes, output.count());
        if (query.indices.empty()) steps *= static_cast<double>(output.count());
        steps += static_cast<double>(elements);
        return {
            .arguments = static_cast<int>(assignment_.arguments.size()),
            .output = static_cast<int>(arguments.place_of(query.output)),
            .in_float64 = query.precision == Precision::float64,
            .output_count = output.count(),
            .index_count = query.indices.size(),
            .stalled_seconds = limits_.stalled_seconds + seconds_per_step * steps,
            .memory_bytes = limits_.memory_bytes + memory_per_element * elements,
        };
    }

    void send_query(OracleProcess& process, const Request& request, const OracleQuery& query,
                    const BoundArguments& arguments) const {
        const double likely_reads =
            static_cast<double>(wanted_count(request)) * flops_per_element(query.sizes, request.output_count);
        send_message(process, request);
        for (const BoundArgument& argument : arguments) {
            if (argument.has_values()) {
                send_input(process, query.inputs.at(argument.name), likely_reads);
            } else if (argument.is_output()) {
                send_bytes(process, 0, {});
            } else {
                send_bytes(process, argument.count(), argument.host_bytes);
            }
        }
        process.send(std::as_bytes(query.indices));
    }

    void receive(OracleProcess& process, std::span<std::byte> data, const OracleQuery& query) const {
        if (process.receive(data)) return;
        const Ending ending = process.ending();
        if (ending.signal == SIGKILL) require_healthy_machine();
        fail(query, words_for_ending(ending));
    }

    void require_answer(const Reply& reply, const Request& request, const OracleQuery& query) const {
        switch (reply.outcome) {
            case ReplyOutcome::answered: return;
            case ReplyOutcome::read_outside:
                throw OracleError(fmt::format("{} reads outside {} when {}", file_,
                                              assignment_.arguments.at(reply.argument).name,
                                              assignment_.describe(query.sizes)));
            case ReplyOutcome::stored_outside:
                fail(query, "it stores outside its output; element `at` belongs at index `at - first`");
            case ReplyOutcome::stalled:
                fail(query, fmt::format("it gives no new element in {:.0f} s of processor time; look for a loop that "
                                        "never ends",
                                        request.stalled_seconds));
            case ReplyOutcome::out_of_memory:
                fail(query,
                     fmt::format("it runs out of memory, of which it may have {} MB", request.memory_bytes / mebibyte));
        }
    }

    [[noreturn]] void fail(const OracleQuery& query, const std::string& cause) const {
        throw OracleError(fmt::format("{} fails when {}: {}", file_, assignment_.describe(query.sizes), cause));
    }

    [[nodiscard]] std::unique_ptr<OracleProcess> take_process() const {
        const std::lock_guard lock(idle_guard_);
        if (idle_.empty()) return std::make_unique<OracleProcess>(program_);
        std::unique_ptr<OracleProcess> process = std::move(idle_.back());
        idle_.pop_back();
        return process;
    }

    void keep(std::unique_ptr<OracleProcess> process) const {
        const std::lock_guard lock(idle_guard_);
        idle_.push_back(std::move(process));
    }

    Assignment assignment_;
    std::string file_;
    OracleLimits limits_;
    std::string digest_;
    fs::path program_;
    mutable std::mutex idle_guard_;
    mutable std::vector<std::unique_ptr<OracleProcess>> idle_;
};

}  // namespace

std::shared_ptr<const Oracle> compile_oracle(const Toolchain& toolchain, const Assignment& assignment,
                                             const fs::path& source, const OracleLimits& limits) {
    return std::make_shared<CompiledOracle>(toolchain, assignment, source, limits);
}

}  // namespace kgrade
