#include "execution/hardware.hpp"

#include <cuda.h>

#include "device/card_limits.hpp"
#include "device/card_models.hpp"
#include "execution/grading_card.hpp"
#include "fixture.hpp"

using namespace kgrade;

namespace {

const Toolchain cuda_13{.cuda_version = "13.0.88", .architectures = {75, 80, 90}};

Card card(const char* name, int architecture, int driver_version = 13000) {
    Card card = typical_card(architecture);
    card.name = name;
    card.driver_version = driver_version;
    return card;
}

/// A course's folder, on a machine with no card.
struct CardlessCourse : TemporaryFolder {
    CardlessCourse() { fs::create_directory(path() / "assignments"); }

    void set(const char* file, const std::string& settings) const {
        write_file(path() / file, "format = 1\n" + settings);
    }

    [[nodiscard]] Card emulated() const {
        const Hardware hardware = choose_hardware(DeviceChoice::cpu, cuda_13, Course::open(path()));
        CHECK(hardware.architecture == hardware.model.architecture);
        return hardware.model;
    }
};

std::string model_of(std::string_view name) { return card_named(name).value_or(Card{.name = "unknown"}).name; }

}  // namespace

TEST_SUITE_BEGIN("judge");

TEST_CASE("a card that the toolkit cannot serve leaves the emulator, with the reason") {
    const Hardware fallen_back = choose_among({card("GTX 1080", 61)}, cuda_13, {});
    CHECK(fallen_back.cards.empty());
    CHECK(fallen_back.card_passed_over);
    CHECK(fallen_back.architecture == 80);
    CHECK_CONTAINS(fallen_back.why_no_card, "GTX 1080 (sm_61) is too old for CUDA 13.0.88");
    CHECK_CONTAINS(choose_among({card("B200", 100)}, cuda_13, {}).why_no_card, "install a newer toolkit");
    CHECK_CONTAINS(choose_among({card("T4", 75, 12040)}, cuda_13, {}).why_no_card, "update the driver");
}

TEST_CASE("so does a card that is closed to computing, or reports nonsense") {
    Card closed = card("T4", 75);
    closed.attributes.at(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) = CU_COMPUTEMODE_PROHIBITED;
    CHECK_CONTAINS(choose_among({closed}, cuda_13, {}).why_no_card, "closed to computing");
    Card garbled = card("T4", 75);
    garbled.attributes.at(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) = 0;
    CHECK_CONTAINS(choose_among({garbled}, cuda_13, {}).why_no_card, "could not run");
    CHECK_FALSE(choose_among({}, cuda_13, {}).card_passed_over);
}

TEST_CASE("of mixed cards, the course's model is taken, or else the first that is usable") {
    const std::vector<Card> mixed{card("GTX 1080", 61), card("T4", 75), card("H100", 90), card("H100", 90)};
    CHECK(choose_among(mixed, cuda_13, {}).architecture == 75);
    CHECK(choose_among(mixed, cuda_13, {.card = "H100"}).cards.size() == 2);
}

TEST_CASE("the emulator is the card at hand, whatever the course says") {
    const Course course{.architecture = 90, .states_architecture = true, .card = "H100"};
    CHECK(choose_among({card("T4", 75)}, cuda_13, course).model.name == "T4");
    CHECK(choose_among({card("GTX 1080", 61)}, cuda_13, course).model.name == "NVIDIA H100 80GB HBM3");
}

TEST_CASE_FIXTURE(CardlessCourse, "with no card, the emulator is the handout's, or else the course's") {
    CHECK(emulated().name == "NVIDIA A100-SXM4-40GB");
    set("course.toml", "card = 'H200'");
    CHECK(emulated().name == "NVIDIA H200");
    set("course.toml", "card = 'H200'\narchitecture = 'sm_90'");
    CHECK(emulated().name == "NVIDIA H200");
    set("course.toml", "card = 'H200'\narchitecture = 'sm_75'");
    CHECK(emulated().name == "Tesla T4");

    set("handout.toml", "");
    CHECK(emulated().name == "Tesla T4");
    set("handout.toml", "card = 'NVIDIA H100 PCIe'");
    CHECK(limits_of(emulated()).multiprocessors == 114);
    set("handout.toml", "card = 'NVIDIA B200'");  // This toolkit cannot compile for it.
    CHECK(emulated().name == "Tesla T4");

    Card graded_on = typical_card(90);
    graded_on.name = "Unlisted \"card\"";
    graded_on.uuid = "0123456789abcdef";
    graded_on.attributes.back() = -1;
    write_file(path() / "card.toml", reported_card_text(graded_on));
    const Card described = emulated();
    CHECK(described.name == graded_on.name);
    CHECK(described.architecture == 90);
    CHECK(described.memory_bytes == graded_on.memory_bytes);
    CHECK(described.attributes == graded_on.attributes);
    CHECK(described.uuid.empty());
}

TEST_CASE_FIXTURE(CardlessCourse, "a description of a card that could run nothing is refused") {
    set("card.toml", "name = 'Empty'\nmemory_bytes = 1000\nattributes = [{number = 75, value = 9}]");
    const std::string error = testing::input_error_of([&] { static_cast<void>(emulated()); });
    CHECK_CONTAINS(error, "card.toml:4");
    CHECK_CONTAINS(error, "no card has these limits");
}

TEST_CASE("a model is known by a whole word of its name") {
    CHECK(model_of("A10") == "NVIDIA A10");
    CHECK(model_of("L4") == "NVIDIA L4");
    CHECK(model_of("A100-SXM4-80GB") == "NVIDIA A100-SXM4-80GB");
    CHECK(model_of("NVIDIA H100 NVL") == "NVIDIA H100 80GB HBM3");
    for (const char* name : {"", "NVIDIA", "RTX A1000", "100"}) CHECK(model_of(name) == "unknown");
}

TEST_CASE("every architecture has a card that can run kernels") {
    for (int architecture = 50; architecture < 140; ++architecture) {
        const Card typical = typical_card(architecture);
        CHECK(typical.architecture == architecture);
        CHECK(can_run_kernels(limits_of(typical)));
    }
    CHECK(limits_of(typical_card(87)).shared_per_block_opt_in == 163 * 1024);
    // NVIDIA's data sheet for the H100 SXM: 67 TFLOP/s and 3.35 TB/s.
    CHECK(typical_card(90).peak_flops == doctest::Approx(67e12).epsilon(0.01));
    CHECK(typical_card(90).peak_bytes_per_second == doctest::Approx(3.35e12).epsilon(0.01));
}

TEST_SUITE_END();
