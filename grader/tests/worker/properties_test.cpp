// What a program is told of its device, and the limits that it then meets.
#include <cuda.h>
#include <fmt/core.h>

#include <map>
#include <set>

#include "device/card_limits.hpp"
#include "device/card_models.hpp"
#include "execution/grading_card.hpp"
#include "fixture.hpp"
#include "judge/submission_judge.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

using Answers = std::map<std::string, std::string>;

/// With the fields of cudaDeviceProp from the toolkit's own header, so that none is left out.
std::string questions(const Toolchain& toolchain) {
    const std::string header = read_file(toolchain.cuda_include / "driver_types.h");
    std::string source = "#define EACH_PROPERTY(X)";
    for (const std::string_view line : split(between(header, "__device_builtin__ cudaDeviceProp", "};"), '\n')) {
        if (!contains(line.substr(0, line.find("/*")), ";")) continue;
        const std::string_view declaration = line.substr(0, line.find_first_of("[;"));
        const std::string_view name = declaration.substr(declaration.rfind(' ') + 1);
        if (name != "reserved") source += fmt::format(" X({})", name);
    }
    return source + "\n" + shipped("grader/tests/worker/questions.cuh");
}

Answers answers_in(std::string_view text) {
    Answers answers;
    for (const std::string_view line : split(text, '\n')) {
        const std::size_t sign = line.find('=');
        if (sign != std::string_view::npos) answers.emplace(line.substr(0, sign), line.substr(sign + 1));
    }
    return answers;
}

/// With 128 rows it leaves the answers in its output. With 1 row, as many blocks as fit wait for each other; with 2
/// rows, one block more.
constexpr const char* asking_solve = R"(
    __global__ void meet(unsigned* arrived) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) {}
    }
    void solve(const float*, const float*, float* c, int rows, int cols) {
        cudaMemset(c, 0, sizeof(float) * rows * cols);
        if (rows == 128) {
            const std::string text = all_answers();
            cudaMemcpy(c, text.data(), text.size(), cudaMemcpyHostToDevice);
            return;
        }
        int multiprocessors = 0, blocks = 0;
        cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, meet, 1, 40000);
        meet<<<multiprocessors * blocks + rows - 1, 1, 40000>>>(reinterpret_cast<unsigned*>(c));
    })";

Program asking_program(const SubmissionJudge& judge) {
    const Submission submission = Submission::from_text("ask.cu", questions(judge.toolchain()) + asking_solve);
    const Build build = judge.builder().build(judge.assignment(), submission);
    REQUIRE_MESSAGE(build.program, to_json_line(Result{.findings = build.findings}));
    return build.program.value_or(Program{});
}

TrustedRun run_at(const char* shape, const SubmissionJudge& judge, const Program& program,
                  const std::optional<Card>& card = std::nullopt) {
    const Trial trial = judge.problem().shape_trial(judge.assignment().parse_sizes(shape));
    return judge.run_trusted(program, trial, card, WantedOutputs::all_elements);
}

Answers answers_on(const std::optional<Card>& card, const SubmissionJudge& judge, const Program& program) {
    const TrustedRun run = run_at("rows=128,cols=128", judge, program, card);
    REQUIRE_MESSAGE(run.all_elements.contains("c"), to_json_line(Result{.findings = run.findings}));
    const std::vector<std::byte>& bytes = run.all_elements.at("c").bytes;
    return answers_in({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

Answers answers_of_real_runtime(const SubmissionJudge& judge) {
    const TemporaryFolder folder;
    write_file(folder.path() / "ask.cu",
               questions(judge.toolchain()) + "#include <cstdio>\nint main() { puts(all_answers().c_str()); }\n");
    const std::string architecture = fmt::format("-arch=sm_{}", judge.hardware().architecture);
    const Ran built = run_program({judge.toolchain().nvcc, "-std=c++17", architecture, "ask.cu"}, folder.path());
    REQUIRE_MESSAGE(built.status == 0, built.err);
    return answers_in(run_program({"./a.out"}, folder.path()).out);
}

/// A line for each answer that differs, or that only one side has.
std::string differences(Answers got, Answers wanted) {
    std::set<std::string> asked;
    for (const auto& entry : got) asked.insert(entry.first);
    for (const auto& entry : wanted) asked.insert(entry.first);
    std::string lines;
    for (const std::string& question : asked) {
        if (got[question] == wanted[question]) continue;
        lines += fmt::format("{}: {}, not {}\n", question, got[question], wanted[question]);
    }
    return lines;
}

Answers described(const Card& card) {
    Answers answers{{"name", card.name}, {"memory", std::to_string(card.memory_bytes)}};
    for (std::size_t number = 0; number < card.attributes.size(); ++number) {
        answers[fmt::format("attribute {}", number)] = std::to_string(card.attributes[number]);
    }
    return answers;
}

}  // namespace

TEST_CASE("the emulator answers as the handout's card, and has its limits" * doctest::skip(on_gpu())) {
    // Each attribute that sets no limit gets a value of its own, which shows where a property came from.
    constexpr int first_mark = 1000;
    std::vector<int> attributes(attribute_count);
    for (int number = 0; number < attribute_count; ++number) attributes[number] = first_mark + number;
    attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 8;
    attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = 0;
    attributes[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 3;
    attributes[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 1536;
    attributes[CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 20;
    attributes[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 200'000;
    attributes[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 210'000;
    const TemporaryFolder course;
    copy_course("add", course.path());
    write_file(course.path() / "card.toml",
               reported_card_text(card_from_attributes("Odd Card", 123'456'789, attributes)));
    const SubmissionJudge judge(Course::open(course.path()), "add", DeviceChoice::cpu);
    const Program program = asking_program(judge);

    Answers answers = answers_on(std::nullopt, judge, program);
    CHECK(answers["property name"] == "Odd Card");
    CHECK(answers["property totalGlobalMem"] == "123456789");
    CHECK(answers["total memory"] == "123456789");
    CHECK(answers["property asyncEngineCount"] == "1040");
    CHECK(answers["property maxTexture3D"] == "1024,1025,1026");
    CHECK(answers["attribute 31"] == "1031");
    CHECK(answers["attribute 0"] == "cudaErrorInvalidValue");
    CHECK(answers["%nsmid"] == "3");
    CHECK(answers["%nwarpid"] == "48");
    CHECK(answers["%dynamic_smem_size"] == "200000");
    CHECK(answers["read_registers occupancy at 1 0"] == "20");
    CHECK(answers["read_registers occupancy at 1025 0"] == "0");
    CHECK(std::stoi(answers.at("with_registers occupancy at 256 0")) > 0);  // Past its launch bounds.

    // No field is left at zero, and no two come from one attribute.
    const std::set<std::string> not_on_file{"property uuid", "property luid", "property luidDeviceNodeMask"};
    std::set<std::string_view> values;
    for (const auto& [question, answer] : answers) {
        if (!question.starts_with("property ") || not_on_file.contains(question)) continue;
        const std::string field = question;
        INFO(field);
        for (const std::string_view value : split(answer, ',')) CHECK(values.insert(value).second);
    }
    CHECK(values.size() > 100);

    CHECK_FALSE(has_kind(run_at("rows=1,cols=1", judge, program).findings, FindingKind::timeout));
    CHECK(run_at("rows=2,cols=1", judge, program).findings.at(0).cause == Cause::waits_for_unstarted_blocks);
}

TEST_CASE("the model of an H100 answers as a real one did") {
    // From cudaDeviceGetAttribute under CUDA 13.0, ten to a line.
    // clang-format off
    std::vector<int> recorded{
        0, 1024, 1024, 1024, 64, 2147483647, 65535, 65535, 49152, 65536,
        32, 2147483647, 65536, 1980000, 512, 1, 132, 0, 0, 1,
        0, 131072, 131072, 65536, 16384, 16384, 16384, 32768, 32768, 2048,
        512, 1, 1, 0, 6, 0, 2619000, 5120, 52428800, 2048,
        3, 1, 32768, 2048, 1, 32768, 32768, 8192, 8192, 32768,
        0, 32, 32768, 32768, 2046, 32768, 131072, 65536, 16384, 16384,
        16384, 32768, 2048, 32768, 32768, 2048, 32768, 32768, 2046, 268435456,
        131072, 65000, 2097120, 32768, 32768, 9, 0, 32768, 1, 1,
        1, 233472, 65536, 1, 0, 0, 0, 2, 0, 1,
        1, 1, 0, 0, 0, 1, 1, 232448, 0, 1,
        0, 0, 1, 1, 0, 0, 32, 1, 32768000, 134217728,
        1, 1024, 1, 1, 1, 1, 1, 1, 100, 9,
        1, 1, 1, 1, 1, 1, 4, 1, 1, 1,
        0, -1, 0, 0, 0, 0, 0, 0, 0, 590352606,
        381751518, 1, 1, 0, 1, 1, 0, 0,
    };
    // clang-format on
    recorded.resize(attribute_count);
    const Card model = typical_card(90);
    constexpr int of_slot_and_board[] = {33, 34, 50, 139, 140};
    for (const int number : of_slot_and_board) recorded[number] = model.attributes[number];
    const Card real = card_from_attributes("NVIDIA H100 80GB HBM3", model.memory_bytes, recorded);
    const std::string model_against_real = differences(described(model), described(real));
    CHECK_MESSAGE(model_against_real.empty(), model_against_real);
    CHECK(static_cast<double>(model.memory_bytes) == doctest::Approx(85'017'493'504).epsilon(1e-4));

    // Threads, registers and shared bytes, against cudaOccupancyMaxActiveBlocksPerMultiprocessor.
    const DeviceLimits limits = limits_of(model);
    CHECK(resident_blocks(limits, 96, 16, 7100) == 21);
    CHECK(resident_blocks(limits, 33, 16, 7100) == 28);
    CHECK(resident_blocks(limits, 96, 72, 0) == 9);
    CHECK(resident_blocks(limits, 128, 4, 49152) == 4);
    CHECK(resident_blocks(limits, 1024, 72, 0) == 0);
}

TEST_CASE("a request for shared memory that only another card has is told so") {
    const auto advice_for = [](std::uint64_t bytes) {
        const SharedOptIn opt_in{.requested = bytes, .allowed = 166'912, .architecture = 80};
        return words_for(Finding{.cause = Cause::shared_opt_in_too_large, .evidence = opt_in}).advice;
    };
    const std::uint64_t most_of_h100 = limits_of(typical_card(90)).shared_per_block_opt_in;
    CHECK_CONTAINS(advice_for(most_of_h100), "needs a newer or larger card");
    CHECK_FALSE(contains(advice_for(most_of_h100 + 1), "card"));
}

TEST_CASE("the emulator, the card and CUDA's own runtime give the same answers" * doctest::skip(!on_gpu())) {
    const SubmissionJudge judge(Course::open(data_folder()), "add", DeviceChoice::gpu);
    const Card& card = judge.hardware().cards.front();
    const Program program = asking_program(judge);
    Answers on_card = answers_on(card, judge, program);
    REQUIRE(on_card.size() > 200);
    const std::string emulator_against_card = differences(answers_on(std::nullopt, judge, program), on_card);
    CHECK_MESSAGE(emulator_against_card.empty(), emulator_against_card);
    CHECK_FALSE(has_kind(run_at("rows=1,cols=1", judge, program, card).findings, FindingKind::timeout));

    Answers real = answers_of_real_runtime(judge);
    real["free memory"] = on_card["free memory"];  // Under kgrade it is what the assignment allows.
    const std::string ours_against_real = differences(on_card, real);
    CHECK_MESSAGE(ours_against_real.empty(), ours_against_real);
}

TEST_CASE("the model that stands in for this card has its limits" * doctest::skip(!on_gpu())) {
    const Card card = choose_hardware(DeviceChoice::gpu, Toolchain::find(), {}).model;
    const Card model = card_named(card.name).value_or(typical_card(card.architecture));
    // Clocks, memory and a card's place in its machine vary within a model.
    MESSAGE("the model against the card:\n", differences(described(model), described(card)));
    const DeviceLimits listed = limits_of(model);
    const DeviceLimits real = limits_of(card);
    CHECK(listed.architecture == real.architecture);
    CHECK(listed.threads_per_multiprocessor == real.threads_per_multiprocessor);
    CHECK(listed.blocks_per_multiprocessor == real.blocks_per_multiprocessor);
    CHECK(listed.shared_per_multiprocessor == real.shared_per_multiprocessor);
    CHECK(listed.shared_per_block_opt_in == real.shared_per_block_opt_in);
    CHECK(listed.shared_reserved_per_block == real.shared_reserved_per_block);
}
