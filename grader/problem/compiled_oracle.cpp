#include "problem/compiled_oracle.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "problem/oracle_entry.hpp"
#include "system/files.hpp"

namespace kgrade {
namespace {

/// Making an element from its recipe takes about as long as sending this many.
constexpr double recipe_cost = 8;

/// The elements at `indices`, or all.
template <class Element>
std::vector<Number> numbers_in(const std::vector<std::byte>& bytes, std::span<const std::uint64_t> indices = {}) {
    const std::size_t count = indices.empty() ? bytes.size() / sizeof(Element) : indices.size();
    std::vector<Number> numbers;
    numbers.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        numbers.push_back(static_cast<Number>(load_element<Element>(bytes.data(), indices.empty() ? i : indices[i])));
    }
    return numbers;
}

ElementType real_type(Precision precision) {
    return precision == Precision::float32 ? ElementType::float32 : ElementType::float64;
}

class CompiledOracle : public Oracle {
    using Task = oracle_program::Task;

public:
    CompiledOracle(const Toolchain& toolchain, Assignment assignment, const fs::path& source, const StaffLimits& limits)
        : assignment_(std::move(assignment)),
          program_(toolchain, StaffSource::read(source), oracle_entry(assignment_), limits) {}

    [[nodiscard]] std::string digest() const override { return program_.source().digest(); }
    [[nodiscard]] std::string file() const override { return program_.source().file; }

    [[nodiscard]] bool is_one_pass() const override {
        const std::lock_guard lock(form_guard_);
        if (!is_one_pass_) {
            is_one_pass_ = program_.run({Task::describe, "it starts"}).parcels.at(0).at(0) == std::byte{'1'};
        }
        return *is_one_pass_;
    }

    [[nodiscard]] OracleAnswer answer(const OracleQuery& query) const override {
        const Argument& output = assignment_.argument(query.output);
        if (element_count(output.shape_at(query.sizes)) == 0) return {};
        return is_one_pass() ? answer_in_one_pass(query, output) : answer_by_range(query, output);
    }

    [[nodiscard]] std::vector<double> probe(const OracleQuery& query,
                                            std::span<const Alteration> alterations) const override {
        const Argument& output = assignment_.argument(query.output);
        StaffCall call = is_one_pass() ? one_pass_call(query, output) : range_call(query, output);
        call.indices = query.indices;
        call.request.real_bytes = sizeof(double);
        for (const Alteration& one : alterations) call.changes.push_back({one.argument, one.index, one.value});
        const std::vector<std::byte> bytes = program_.run(call).parcels.at(0);
        std::vector<double> values(bytes.size() / sizeof(double));
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = load_element<double>(bytes.data(), i);
        return values;
    }

private:
    [[nodiscard]] StaffCall start_call(Task task, const OracleQuery& query, const Argument& output) const {
        StaffCall call(task, assignment_.describe(query.sizes));
        call.request.output = static_cast<int>(&output - assignment_.arguments.data());
        call.request.real_bytes = static_cast<int>(size_of(real_type(query.precision)));
        call.flops = static_cast<double>(kgrade::evaluate(assignment_.work.flops, query.sizes));
        call.show_share = query.show_share;
        return call;
    }

    [[nodiscard]] StaffCall one_pass_call(const OracleQuery& query, const Argument& output) const {
        StaffCall call = start_call(Task::one_pass, query, output);
        for (const Argument& argument : assignment_.arguments) {
            StaffCall::Passed& array =
                argument.kind == ArgumentKind::output
                    ? call.zeros(argument.name, argument.type, element_count(argument.shape_at(query.sizes)))
                    : call.argument(argument, query.sizes, query.inputs);
            if (!argument.is_output()) continue;
            array.is_writable = true;
            if (!traits_of(argument.type).is_integer) array.source.held_type = real_type(query.precision);
        }
        return call;
    }

    [[nodiscard]] OracleAnswer answer_in_one_pass(const OracleQuery& query, const Argument& output) const {
        const StaffCall call = one_pass_call(query, output);
        const StaffReply reply = program_.run(call);
        const ElementType held = call.arrays().at(call.request.output).source.held_type;
        return {
            .values = visit_element_type(
                held, [&](auto zero) { return numbers_in<decltype(zero)>(reply.parcels.at(0), query.indices); }),
            .seconds = reply.seconds,
        };
    }

    [[nodiscard]] StaffCall range_call(const OracleQuery& query, const Argument& output) const {
        StaffCall call = start_call(Task::range, query, output);
        call.indices = query.indices;
        const std::uint64_t count = element_count(output.shape_at(query.sizes));
        call.request.output_count = count;
        const bool is_extended = query.precision == Precision::float64 && traits_of(output.type).exceeds_double();
        if (is_extended) call.request.real_bytes = sizeof(long double);

        const double flops_per_element = std::max(1.0, call.flops / static_cast<double>(count));
        const double reads =
            flops_per_element * static_cast<double>(query.indices.empty() ? count : query.indices.size());
        // Asked for all, it may do all the work before it stores anything.
        call.flops = query.indices.empty() ? reads : flops_per_element;
        for (const Argument& argument : assignment_.arguments) {
            if (argument.kind == ArgumentKind::output) {
                call.zeros(argument.name, argument.type, 0);
                continue;
            }
            // An input that has both its bytes and its recipe goes as whichever is quicker for so many reads.
            StaffCall::Passed& array = call.argument(argument, query.sizes, query.inputs);
            const bool few_reads = reads * recipe_cost < static_cast<double>(array.source.count);
            if (array.values->recipe && few_reads) array.source.origin = oracle_program::Origin::recipe;
        }
        return call;
    }

    [[nodiscard]] OracleAnswer answer_by_range(const OracleQuery& query, const Argument& output) const {
        const StaffCall call = range_call(query, output);
        const StaffReply reply = program_.run(call);
        const std::vector<std::byte>& bytes = reply.parcels.at(0);
        if (call.request.real_bytes > static_cast<int>(sizeof(double)))
            return {numbers_in<long double>(bytes), reply.seconds};
        if (query.precision == Precision::float64) return {numbers_in<double>(bytes), reply.seconds};
        return {numbers_in<float>(bytes), reply.seconds};
    }

    Assignment assignment_;
    StaffProgram program_;
    mutable std::mutex form_guard_;
    mutable std::optional<bool> is_one_pass_;
};

}  // namespace

std::shared_ptr<const Oracle> compile_oracle(const Toolchain& toolchain, const Assignment& assignment,
                                             const fs::path& source, const StaffLimits& limits) {
    return std::make_shared<CompiledOracle>(toolchain, assignment, source, limits);
}

}  // namespace kgrade
