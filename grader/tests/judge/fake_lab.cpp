#include "fake_lab.hpp"
#include "tests/function_checker.hpp"

#include <fmt/core.h>

namespace kgrade::testing {
namespace {

std::string lab_spec(const std::string& arguments) {
    return fmt::format(R"(
format = 1
title = "Lab"
arguments = [{}, {{ name = "n", kind = "size", max = 1000 }}]
cases = [
  {{ name = "small", sizes = {{ n = {} }} }},
  {{ name = "empty", sizes = {{ n = 0 }} }},
  {{ name = "large", sizes = {{ n = {} }}, scale = "large" }},
  {{ name = "timed", sizes = {{ n = {} }}, scale = "timed" }},
]
[work]
flops = "n"
bytes = "n"
rate = "GB/s"
[points]
correctness = 60
speed = 40
curve = [[0.0, 0.0], [1.0, 1.0]]
)",
                       arguments, small_n, large_n, timed_n);
}

class LabOracle final : public Oracle {
public:
    LabOracle(Assignment assignment, LabSolve solve) : assignment_(std::move(assignment)), solve_(std::move(solve)) {}

    [[nodiscard]] OracleAnswer answer(const OracleQuery& query) const override {
        LabArrays arrays;
        for (const Argument* output : assignment_.outputs()) {
            arrays[output->name].resize(element_count(output->shape_at(query.sizes)));
        }
        for (const auto& [name, array] : query.inputs) arrays[name] = array.numbers();
        solve_(arrays);
        if (query.indices.empty()) return {.values = arrays.at(query.output)};
        OracleAnswer some;
        for (const std::uint64_t index : query.indices) some.values.push_back(arrays.at(query.output).at(index));
        return some;
    }

    [[nodiscard]] std::string digest() const override { return {}; }
    [[nodiscard]] bool is_one_pass() const override { return true; }

private:
    Assignment assignment_;
    LabSolve solve_;
};

class LabGenerator final : public RecipeInputs {
public:
    explicit LabGenerator(FakeLab& lab) : lab_(lab) {}

    [[nodiscard]] Dataset data_for(const Assignment& assignment, const Case& one,
                                   std::string_view seed) const override {
        ++lab_.seeds_drawn;
        Dataset dataset = RecipeInputs::data_for(assignment, one, seed);
        for (auto& [name, array] : dataset.inputs) {
            array = array.spelled_out();
            array.recipe.reset();
        }
        return dataset;
    }

private:
    FakeLab& lab_;
};

}  // namespace

FakeLab::FakeLab(std::string arguments, const LabSolve& solve) {
    machine->lab_solve = solve;
    problem = [this, arguments = std::move(arguments), solve] {
        const Assignment assignment = parse_assignment("sum", lab_spec(arguments), "assignment.toml");
        ProblemParts parts{.oracle = std::make_shared<LabOracle>(assignment, solve)};
        if (has_generator) {
            parts.generator = parts.published = std::make_shared<LabGenerator>(*this);
            parts.generator_digest = "fake";
        }
        if (checker) {
            parts.checker =
                std::make_shared<FunctionChecker>([this](const Trial&, const Arrays& got) { return checker(got); });
        }
        return Problem(assignment, std::move(parts));
    };
}

Result FakeLab::examine_at(int n, const std::function<void(FakeReply&)>& spoil) {
    machine->submission = [=](const FakeCall& call, FakeReply& reply) {
        if (call.rows == n) spoil(reply);
    };
    return examine();
}

}  // namespace kgrade::testing
