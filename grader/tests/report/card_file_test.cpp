#include "execution/card_file.hpp"

#include <set>

#include "analysis/reference_times.hpp"
#include "device/card_models.hpp"
#include "execution/grading_card.hpp"
#include "fixture.hpp"
#include "system/installation.hpp"

using namespace kgrade;
using namespace kgrade::testing;

namespace {

struct CourseFolder : TemporaryFolder {
    Course course{.root = path()};

    [[nodiscard]] std::string label(const std::string& choice = {}) const {
        return card_to_estimate_for(course, choice).description.value().name;
    }

    /// The H200's figures under another name.
    [[nodiscard]] CardFile calibrated(const std::string& model) const {
        CardFile card{.model = model, .description = card_to_estimate_for(course, "h200").description};
        card.description->name = model;
        return card;
    }
};

}  // namespace

TEST_CASE_FIXTURE(CourseFolder, "a card's file reads back as it was written") {
    CardFile card = calibrated("Odd \"Card\"");
    card.description->dram_read_gbs = 1234.5678;
    card.references = {{"matmul", "m=8 n=8 k=8", 2.5, "0123abcd"}};
    card.reported = typical_card(86);
    write_file(course.card_file(), card.text());
    const CardFile read = CardFile::read(course.card_file());
    CHECK(read.description.value().name == card.model);
    CHECK(read.description.value().dram_read_gbs == 1235);
    CHECK(read.references.at(0).milliseconds == 2.5);
    CHECK(read.reported.value().architecture == 86);
    CHECK(read.text() == card.text());
}

TEST_CASE_FIXTURE(CourseFolder, "a mistake in a card's file is named") {
    const std::string sound = calibrated("Card").text();
    const auto refusal_of = [&](std::string_view from, std::string_view to) {
        write_file(course.card_file(), sound);
        edit_file(course.card_file(), from, to);
        return input_error_of([&] { static_cast<void>(label()); });
    };
    CHECK_CONTAINS(refusal_of("clock_ghz", "clock_hz"), "did you mean 'clock_ghz'");
    CHECK_CONTAINS(refusal_of("clock_ghz = ", "clock_ghz = 1980 # "), "from 0.1 to 10");
    CHECK_CONTAINS(refusal_of("\nmultiprocessors", "\n# multiprocessors"), "lacks the key 'multiprocessors'");
    CHECK_CONTAINS(refusal_of("format = 1", "format = 2"), "newer than this kgrade");
}

TEST_CASE_FIXTURE(CourseFolder, "estimates are for the card that is chosen, else the course's, else the H100") {
    CHECK(label() == "h100");
    course.card = "T4";
    CHECK(label() == "h100");
    course.card = "H200";
    CHECK(label() == "h200");
    CHECK(label("H100") == "h100");

    write_file(course.card_file(), calibrated("Own Card").text());
    CHECK(label() == "Own Card");
    CHECK(label("h200") == "h200");
    write_file(path() / "other.toml", calibrated("Other Card").text());
    CHECK(label(path() / "other.toml") == "Other Card");
    CHECK_CONTAINS(input_error_of([&] { static_cast<void>(label("a100")); }), "unknown card 'a100'; give h100, h200");
}

TEST_CASE_FIXTURE(CourseFolder, "a handout's card with no measurements is the shipped one of its model") {
    write_file(course.card_file(), reported_card_text(card_named("H200").value()));
    CHECK(label() == "h200");
    CHECK_CONTAINS(input_error_of([&] { static_cast<void>(label(course.card_file())); }), "has no measurements");
    CHECK_FALSE(described_model(course, "NVIDIA H100 PCIe").has_value());
}

TEST_CASE_FIXTURE(CourseFolder, "measurements alone do not change what the emulator is") {
    course.architecture = 75;
    write_file(course.card_file(), calibrated("NVIDIA H200").text());
    CHECK(grading_card(course, {.architectures = {75, 90}}).architecture == 75);
}

TEST_CASE("the shipped cards have timed the references as they are now") {
    const Course course = Course::open(data_folder());
    for (const std::string label : {"h100", "h200"}) {
        std::set<std::string> timed;
        for (const ReferenceOnCard& one : card_to_estimate_for(course, label).references) {
            CHECK_MESSAGE(one.source == reference_source(course, one.assignment), "on an ", label,
                          ", run: kgrade calibrate -a ", one.assignment);
            timed.insert(one.assignment);
        }
        CHECK(timed.size() == course.assignment_names().size());
    }
}
