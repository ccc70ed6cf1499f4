// Calls that compile, and are given the wrong thing: elements for bytes, a symbol for a pointer, a kind for an offset.
#include <algorithm>
#include <bit>
#include <set>

#include "clues/passes.hpp"
#include "clues/searches.hpp"

namespace kgrade::clues {
namespace {

enum class Job { allocate, copy, copy_with_symbol, fill };

struct MemoryCall {
    Job job;
    const Call* call;
    const Function* caller;

    [[nodiscard]] Code argument(std::size_t place) const { return bare(call->arguments[place]); }
    [[nodiscard]] Code bytes() const { return argument(job == Job::allocate ? 1 : 2); }
    [[nodiscard]] std::size_t pointers() const { return job == Job::copy || job == Job::copy_with_symbol ? 2 : 1; }
};

std::optional<Job> job_of(const Call& call) {
    const Token& name = *call.name;
    if (call.arguments.size() < 2 || std::ranges::any_of(call.arguments, &Code::empty)) return std::nullopt;
    if (name.is_any({"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaHostAlloc", "cudaMallocAsync"})) {
        return Job::allocate;
    }
    if (call.arguments.size() < 3) return std::nullopt;
    if (name.is_any({"cudaMemcpy", "cudaMemcpyAsync", "memcpy"})) return Job::copy;
    if (name.is_any({"cudaMemset", "cudaMemsetAsync", "memset"})) return Job::fill;
    const bool has_symbol =
        name.text.starts_with("cudaMemcpyToSymbol") || name.text.starts_with("cudaMemcpyFromSymbol");
    return has_symbol ? std::optional(Job::copy_with_symbol) : std::nullopt;
}

bool is_symbol(const Variable* variable) {
    if (variable == nullptr || !variable->scope.empty() || has_any(variable->type, {"__managed__"})) return false;
    return has_any(variable->type, {"__constant__", "__device__"}) && variable->stars == 0;
}

bool takes_address(Code code) { return code.size() == 2 && code.front().is("&"); }

class HostCalls {
public:
    HostCalls(const std::vector<Finding>& findings, const Scene& scene)
        : findings_(findings), scene_(scene), source_(scene.source()) {
        for (const Function* function : source_.used_functions()) {
            for (const Call& call : function->calls) {
                if (const std::optional<Job> job = job_of(call)) calls_.push_back({*job, &call, function});
            }
        }
    }

    [[nodiscard]] std::vector<Slip> slips() const {
        std::vector<Slip> slips;
        for (const MemoryCall& call : calls_) {
            std::optional<Slip> slip = slip_in_pointers(call);
            if (!slip && call.job == Job::fill) slip = slip_in_value(call);
            if (!slip) slip = slip_in_size(call);
            if (slip) slips.push_back(*slip);
        }
        for (const Function* function : source_.used_functions()) {
            if (!function->is_kernel) continue;
            for (const Call* launch : source_.launches_of(*function)) {
                if (std::optional<Slip> slip = slip_in_launch(*launch, *function)) slips.push_back(*slip);
            }
        }
        return slips;
    }

private:
    [[nodiscard]] const Variable* pointer_in(Code code) const {
        return source_.variable(takes_address(code) ? code.subspan(1) : code);
    }

    static Clue clue_at(Sign sign, const Call& call, const Variable* about, Code code = {}) {
        return {.sign = sign,
                .where = call.name->place(),
                .name = about == nullptr ? "" : std::string(about->name->text),
                .code = text_of(code),
                .other = std::string(call.name->text)};
    }

    [[nodiscard]] std::optional<Slip> slip_in_pointers(const MemoryCall& memory) const {
        const Call& call = *memory.call;
        if (memory.job == Job::copy_with_symbol) {
            const Code offset = call.arguments.size() > 3 ? memory.argument(3) : Code{};
            if (!is_plain_name(offset) || !offset[0].text.starts_with("cudaMemcpy")) return std::nullopt;
            return Slip{clue_at(Sign::kind_as_offset, call, nullptr, offset), Reach::memory, true};
        }
        for (std::size_t place = 0; place < memory.pointers(); ++place) {
            const Code argument = memory.argument(place);
            const Variable* pointer = pointer_in(argument);
            const bool is_on_host = !memory.caller->is_kernel && call.name->text.starts_with("cuda");
            if (is_symbol(pointer) && (is_on_host || memory.caller == source_.entry())) {
                Clue clue = clue_at(Sign::symbol_as_pointer, call, pointer);
                clue.value = static_cast<std::int64_t>(place);
                return Slip{clue, Reach::memory, true};
            }
            if (std::optional<Clue> clue = offset_in_bytes(argument)) return Slip{*clue, Reach::memory};
            if (pointer == nullptr || pointer->stars != 1 || !pointer->extents.empty()) continue;
            if (memory.job == Job::allocate) return slip_in_allocation(memory, *pointer);
            const bool is_one_thing =
                factors_of(memory.bytes()).size() == 1 && source_.depends_on(memory.bytes(), "sizeof");
            const bool moves_pointer = is_one_thing && !scene_.value_of(memory.bytes());
            if (takes_address(argument) && !moves_pointer)
                return Slip{clue_at(Sign::address_of_pointer, call, pointer), Reach::memory};
        }
        return std::nullopt;
    }

    /// `pointer + count * sizeof(float)`, of a pointer that has no cast.
    [[nodiscard]] std::optional<Clue> offset_in_bytes(Code argument) const {
        const std::vector<Code> terms = split_at(argument, {"+"});
        const Variable* pointer = terms.size() == 2 ? source_.variable(terms[0]) : nullptr;
        if (pointer == nullptr || pointer->is_scalar() || pointer->element_bytes() < 2) return std::nullopt;
        const Code offset = source_.resolved(terms[1]);
        if (!counts_bytes(offset)) return std::nullopt;
        return Clue{Sign::bytes_in_index, argument.front().place(), "", text_of(offset)};
    }

    [[nodiscard]] std::optional<Slip> slip_in_allocation(const MemoryCall& memory, const Variable& pointer) const {
        const Call& call = *memory.call;
        if (!takes_address(memory.argument(0))) {
            if (pointer.element_bytes() == 0) return std::nullopt;
            return Slip{clue_at(Sign::allocation_without_address, call, &pointer), Reach::memory, true};
        }
        if (scene_.argument_for(&pointer) != nullptr)
            return Slip{clue_at(Sign::allocation_over_argument, call, &pointer), Reach::memory};
        const auto hands_it_back = [&](Code statement) {
            const bool is_stored = statement.size() > 2 && statement[statement.size() - 2].is("=");
            return (is_stored || statement.front().is("return")) && source_.variable(statement.back()) == &pointer;
        };
        const bool is_lost = pointer.is_parameter && !pointer.name[-1].is("&") &&
                             std::ranges::none_of(memory.caller->statements, hands_it_back) &&
                             has_kind(findings_, FindingKind::host_pointer);
        return is_lost ? std::optional(Slip{clue_at(Sign::allocation_into_copy, call, &pointer), Reach::memory})
                       : std::nullopt;
    }

    [[nodiscard]] std::optional<Slip> slip_in_value(const MemoryCall& fill) const {
        const Variable* pointer = pointer_in(fill.argument(0));
        const Code bytes = fill.bytes();
        if (bytes.size() == 1 && bytes[0].is("0"))
            return Slip{clue_at(Sign::fill_of_no_bytes, *fill.call, pointer), Reach::memory, true};
        if (pointer == nullptr || pointer->element_bytes() < 2) return std::nullopt;
        const Code value = source_.resolved(fill.argument(1));
        // These are the bytes of 0, of -1 and of a number that is large enough.
        const std::set<std::int64_t> usual{0, -1, 0xff, 0x7f, 0x3f, 0x80};
        const bool is_limit = has_any(value, {"INT_MAX", "INT_MIN", "FLT_MAX", "FLT_MIN", "INFINITY"});
        if (!is_limit && usual.contains(scene_.value_of(value).value_or(0))) return std::nullopt;
        return Slip{clue_at(Sign::fill_sets_bytes, *fill.call, pointer, fill.argument(1)), Reach::values};
    }

    /// With each name that stands for a product taken apart in turn.
    [[nodiscard]] std::vector<Code> factors_of(Code code, int depth = 3) const {
        const Code whole = source_.resolved(code);
        const std::vector<Code> parts = split_at(whole, {"*"});
        if (parts.size() < 2 || !is_product(whole) || depth == 0) return {whole};
        std::vector<Code> factors;
        for (const Code part : parts) {
            for (const Code factor : factors_of(part, depth - 1)) factors.push_back(factor);
        }
        return factors;
    }

    [[nodiscard]] std::multiset<std::string> counted_by(Code bytes) const {
        std::multiset<std::string> texts;
        for (const Code factor : factors_of(bytes)) {
            if (!has_any(factor, {"sizeof"})) texts.insert(text_of(factor));
        }
        return texts;
    }

    /// Whether `bytes` has no sizeof, and no factor written out in its place.
    [[nodiscard]] bool lacks_element_size(Code bytes, const Variable& array) const {
        if (array.element_bytes() < 2 || source_.depends_on(bytes, "sizeof")) return false;
        const std::vector<Code> shifted = split_at(source_.resolved(bytes), {"<<"});
        if (shifted.size() == 2 && scene_.value_of(shifted[1]) == std::countr_zero<unsigned>(array.element_bytes()))
            return false;
        const auto is_element_size = [&](Code factor) {
            return factor.size() == 1 && factor[0].is_number() && scene_.value_of(factor) == array.element_bytes();
        };
        const auto is_given = [&](Code factor) {
            const Variable* variable = source_.variable(factor);
            return variable != nullptr && variable->is_parameter && scene_.argument_for(variable) == nullptr;
        };
        const std::vector<Code> factors = factors_of(bytes);
        return std::ranges::none_of(factors, is_element_size) && std::ranges::none_of(factors, is_given);
    }

    [[nodiscard]] bool is_element_count(Code bytes, const Variable& array) const {
        const std::optional<std::int64_t> count = scene_.element_count_of(array);
        if (count && count > 0 && scene_.value_of(bytes) == count) return true;
        return std::ranges::any_of(calls_, [&](const MemoryCall& other) {
            return pointer_in(other.argument(0)) == &array && source_.depends_on(other.bytes(), "sizeof") &&
                   counted_by(other.bytes()) == counted_by(bytes);
        });
    }

    [[nodiscard]] bool is_overrun(const MemoryCall& allocation) const {
        return std::ranges::any_of(findings_, [&](const Finding& finding) {
            const std::optional<Storage>& storage = finding.subject.storage;
            const bool is_past = finding.cause == Cause::past_the_end || finding.cause == Cause::transfer_overrun;
            return is_past && storage && storage->made_at == allocation.call->name->place();
        });
    }

    /// As in `cudaMemcpyToSymbol(table, &buffer, sizeof(buffer))`, which sets a pointer on the device.
    [[nodiscard]] bool copies_a_pointer(const MemoryCall& memory) const {
        for (std::size_t place = 0; memory.job != Job::allocate && place < memory.pointers(); ++place) {
            const Variable* pointer = pointer_in(memory.argument(place));
            if (pointer == nullptr || pointer->stars == 0) continue;
            if (takes_address(memory.argument(place))) return true;
        }
        return false;
    }

    [[nodiscard]] std::optional<Slip> slip_in_size(const MemoryCall& memory) const {
        if (copies_a_pointer(memory)) return std::nullopt;
        const Code bytes = memory.bytes();
        for (std::size_t place = 0; place < memory.pointers(); ++place) {
            const Variable* array = pointer_in(memory.argument(place));
            if (array == nullptr || array->is_scalar()) continue;
            if (std::optional<Slip> slip = sizeof_a_pointer(memory, *array)) return slip;
            if (!lacks_element_size(bytes, *array)) continue;
            const bool is_count = is_element_count(bytes, *array);
            if (!is_count && !(memory.job == Job::allocate && is_overrun(memory))) continue;
            Clue clue = clue_at(Sign::elements_for_bytes, *memory.call, array, source_.resolved(bytes));
            clue.value = array->element_bytes();
            return Slip{clue, Reach::memory, is_count};
        }
        return memory.job == Job::copy ? size_is_not_arrays(memory) : std::nullopt;
    }

    /// No check sees a copy pass the end of an array on the host. One that falls short matters if its buffer is
    /// overrun.
    [[nodiscard]] std::optional<Slip> size_is_not_arrays(const MemoryCall& copy) const {
        for (std::size_t place = 0; place < 2; ++place) {
            const Variable* array = source_.variable(copy.argument(place));
            const Argument* argument = scene_.argument_for(array);
            if (argument == nullptr || !argument->on_host || !array->changes.empty()) continue;
            const auto is_its_short_buffer = [&](const MemoryCall& other) {
                return other.job == Job::allocate && is_overrun(other) && same_code(other.bytes(), copy.bytes()) &&
                       pointer_in(other.argument(0)) == pointer_in(copy.argument(1 - place));
            };
            Clue clue = clue_at(Sign::size_is_not_arrays, *copy.call, array, source_.resolved(copy.bytes()));
            clue.bound = scene_.element_count_of(*array).value_or(0) * array->element_bytes();
            clue.value = scene_.value_of(copy.bytes()).value_or(clue.bound);
            const bool is_short = clue.value < clue.bound && std::ranges::any_of(calls_, is_its_short_buffer);
            const bool is_made = may_pass(copy.caller->tests_over(*copy.call->name), scene_);
            if (clue.bound > 0 && is_made && (clue.value > clue.bound || is_short)) return Slip{clue, Reach::memory};
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Slip> sizeof_a_pointer(const MemoryCall& memory, const Variable& array) const {
        if (array.element_bytes() == 0) return std::nullopt;
        const std::vector<Code> factors = factors_of(memory.bytes());
        for (const Code factor : factors) {
            if (factor.size() < 2 || !factor[0].is("sizeof")) continue;
            const Variable* measured = source_.variable(bare(factor.subspan(1)));
            if (measured == nullptr || measured->stars == 0 || !measured->extents.empty()) continue;
            // So many pointers take at least the room of the elements.
            if (factors.size() > 1 && (array.element_bytes() == sizeof(void*) || memory.job == Job::allocate)) continue;
            return Slip{clue_at(Sign::sizeof_a_pointer, *memory.call, measured, factor), Reach::memory, true};
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Slip> slip_in_launch(const Call& launch, const Function& kernel) const {
        for (const Code argument : launch.arguments) {
            const Variable* passed = pointer_in(bare(argument));
            if (!is_symbol(passed) || (passed->is_scalar() && !takes_address(bare(argument)))) continue;
            return Slip{clue_at(Sign::symbol_as_argument, launch, passed), Reach::memory, true};
        }
        if (launch.configuration.size() < 3) return std::nullopt;
        const Code bytes = launch.configuration[2];
        for (const Finding& finding : findings_) {
            if (finding.cause != Cause::past_the_end || !finding.subject.storage) continue;
            const std::vector<Use> uses = scene_.uses_of(*finding.subject.storage, kernel, kernel.body);
            if (uses.empty() || !has_any(uses[0].variable->type, {"extern"}) || scene_.value_of(bytes) == 0) continue;
            if (!lacks_element_size(bytes, *uses[0].variable)) continue;
            Clue clue = clue_at(Sign::elements_for_bytes, launch, uses[0].variable, bytes);
            clue.other.clear();
            clue.value = uses[0].variable->element_bytes();
            return Slip{clue, Reach::all};
        }
        return std::nullopt;
    }

    const std::vector<Finding>& findings_;
    const Scene& scene_;
    const Outline& source_;
    std::vector<MemoryCall> calls_;
};

}  // namespace

std::vector<Slip> slips_in_host_calls(const std::vector<Finding>& findings, const Scene& scene) {
    return HostCalls(findings, scene).slips();
}

}  // namespace kgrade::clues
