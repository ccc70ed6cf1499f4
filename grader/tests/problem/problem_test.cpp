#include "problem/problem.hpp"

#include <doctest/doctest.h>

#include "problem/bound_arguments.hpp"
#include "system/files.hpp"
#include "tests/function_oracle.hpp"

using namespace kgrade;

namespace {

/// y = gain * x, with a host array that nothing reads.
Assignment scaling() {
    Assignment assignment{.name = "scale"};
    assignment.arguments = {
        {.name = "x", .shape = {"n"}},
        {.name = "taps", .type = ElementType::float64, .shape = {"3"}, .on_host = true},
        {.name = "gain", .kind = ArgumentKind::scalar},
        {.name = "y", .kind = ArgumentKind::output, .shape = {"n"}},
        {.name = "n", .kind = ArgumentKind::size, .type = size_element_type},
    };
    assignment.cases = {
        {.name = "timed", .sizes = {{"n", 1 << 30}}, .scale = Scale::timed},
        {.name = "covert", .sizes = {{"n", 7}}, .hidden = true},
        {.name = "short", .sizes = {{"n", 5}}},
    };
    return assignment;
}

ProblemParts scaling_parts() {
    const auto formula = [](const OracleQuery& query, std::uint64_t index) {
        return query.inputs.at("gain").at(0) * query.inputs.at("x").at(index);
    };
    return {.oracle = std::make_shared<FunctionOracle>(scaling(), formula)};
}

class AllThrees : public InputSource {
public:
    [[nodiscard]] Dataset data_for(const Assignment& assignment, const Case& one,
                                   std::string_view seed) const override {
        Dataset dataset = RecipeInputs().data_for(assignment, one, seed);
        for (auto& [name, array] : dataset.inputs) {
            array.recipe->low = 3;
            array.recipe->high = 3;
        }
        return dataset;
    }
};

}  // namespace

TEST_SUITE_BEGIN("problem");

TEST_CASE("each argument is passed as a device buffer, a host array or a value") {
    const Assignment assignment = scaling();
    BoundArguments arguments(assignment, {{"n", 5}});
    const Arrays inputs = input_recipes(assignment, assignment.cases[2], "seed");
    arguments.load_host_values(inputs);
    for (BoundArgument& argument : arguments) {
        if (argument.on_device()) argument.address = argument.is_output() ? 0x2000 : 0x1000;
    }
    const std::vector<void*> pointers = arguments.call_pointers();
    REQUIRE(pointers.size() == 5);
    CHECK(*static_cast<std::uint64_t*>(pointers[0]) == 0x1000);
    CHECK((*static_cast<double**>(pointers[1]))[2] == inputs.at("taps").at(2));
    CHECK(*static_cast<float*>(pointers[2]) == inputs.at("gain").at(0));
    CHECK(*static_cast<std::uint64_t*>(pointers[3]) == 0x2000);
    CHECK(*static_cast<int*>(pointers[4]) == 5);
    CHECK(arguments.at("taps").bytes() == 24);
}

TEST_CASE("graded trials run public before secret and small before large, on values that follow the secret") {
    const Problem problem(scaling(), scaling_parts());
    const std::vector<Trial> trials = problem.graded_trials("one secret");
    std::string order;
    for (const Trial& trial : trials) order += trial.info.name + (trial.secret ? "* " : " ");
    REQUIRE(order == "short timed covert* short* ");
    CHECK(trials[1].inputs.at("x").is_recipe_only());
    CHECK(trials[1].outputs[0].want.size() == fresh_samples);
    CHECK(trials[3].outputs[0].want != trials[0].outputs[0].want);
    CHECK(trials[3].outputs[0].want == problem.graded_trials("one secret")[3].outputs[0].want);
    CHECK(trials[3].outputs[0].want != problem.graded_trials("another")[3].outputs[0].want);
    CHECK(problem.fresh_inputs(trials[0]).at("x").values() != problem.fresh_inputs(trials[0]).at("x").values());
}

TEST_CASE("another generator makes all seeded values") {
    ProblemParts parts = scaling_parts();
    parts.generator = std::make_shared<AllThrees>();
    const Problem problem(scaling(), parts);
    const Trial trial = problem.shape_trial({{"n", 2}});
    const Expectation& y = trial.outputs[0];
    CHECK(y.want == std::vector<Number>{9, 9});
    CHECK(problem.fresh_inputs(trial).at("x").at(1) == 3);
}

TEST_CASE("a file is blamed for its own values, and not for the oracle's failure") {
    const Assignment assignment = scaling();
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "short.h5";
    Dataset dataset = RecipeInputs().data_for(assignment, assignment.cases[2], "seed");
    dataset.expected["y"] = Array::from_values(ElementType::float32, {5}, std::vector<double>(5, 100));
    write_dataset(file, assignment, dataset);
    const Problem sound(assignment, scaling_parts());
    CHECK_THROWS_WITH_AS(static_cast<void>(sound.file_trial(file)),
                         doctest::Contains("short.h5: it expects y[0] = 100"), DatasetError);

    const auto failing = [](const OracleQuery&, std::uint64_t) -> double { throw OracleError("it crashes"); };
    const Problem broken(assignment, {.oracle = std::make_shared<FunctionOracle>(assignment, failing)});
    CHECK_THROWS_WITH_AS(static_cast<void>(broken.file_trial(file)), "it crashes", OracleError);
}

TEST_CASE("every element type goes through a dataset unchanged, and no value is rounded into an integer") {
    for (const ElementTraits& traits : element_types) {
        INFO(std::string(traits.spec_name));
        Assignment assignment = scaling();
        assignment.arguments[0].type = traits.type;
        const TemporaryFolder folder;
        const fs::path file = folder.path() / "case.h5";
        Dataset dataset = RecipeInputs().data_for(assignment, {.sizes = {{"n", 2}}}, "seed");
        const std::vector<Number> ends{lowest_of(traits.type), highest_of(traits.type)};
        dataset.inputs["x"] = Array::from_values(traits.type, {2}, ends);
        write_dataset(file, assignment, dataset);
        CHECK(read_dataset(file, assignment).inputs.at("x").numbers() == ends);

        if (!traits.is_integer) continue;
        dataset.inputs["x"] = Array::from_values(widest_element_type, {2}, std::vector<double>{1, 2.5});
        write_dataset(file, assignment, dataset);
        CHECK_THROWS_WITH_AS(read_dataset(file, assignment), doctest::Contains("holds a value that is no"),
                             DatasetError);
    }
}

TEST_SUITE_END();
