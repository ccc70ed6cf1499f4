#include <cmath>
#include <map>
#include <sstream>

#include "card/forms.hpp"
#include "emulated_call.hpp"
#include "emulator/instructions/numbers.hpp"
#include "system/files.hpp"

using namespace kgrade;

namespace {

using Words = std::vector<std::uint64_t>;

std::map<std::uint64_t, Words> read_record() {
    std::istringstream file(read_file(SOURCE_FOLDER "/card/h100.txt"));
    std::string line;
    std::getline(file, line);
    REQUIRE(line.starts_with("format 1,"));
    std::map<std::uint64_t, Words> record;
    while (std::getline(file, line)) {
        std::istringstream words(line);
        std::uint64_t key = 0;
        words >> std::hex >> key;
        for (std::uint64_t word = 0; words >> word;) record[key].push_back(word);
    }
    return record;
}

Words emulate(const Form& form) {
    EmulatedCall call({.ptx = form_ptx(form)});
    const Words values = form_inputs(form);
    const Address inputs = call.scratch(sizeof(std::uint64_t) * values.size());
    const Address results = call.scratch(sizeof(std::uint64_t) * form_threads);
    call.device->store(inputs, std::as_bytes(std::span(values)));
    call.launch("form", {{1}, {form_threads}}, inputs, results);
    CHECK(call.report() == "");
    return call.read<std::uint64_t>(results, form_threads);
}

ptx::Type type_of_inputs(const Form& form) {
    if (form.inputs == "f64") return ptx::f64;
    if (form.inputs == "f16") return ptx::f16;
    return ptx::f32;
}

bool is_close(const Form& form, std::uint64_t ours, std::uint64_t cards) {
    const double a = emulator::to_double(ours, type_of_inputs(form));
    const double b = emulator::to_double(cards, type_of_inputs(form));
    if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
    return std::fabs(a - b) <= std::ldexp(std::fabs(a), form.relative) + std::ldexp(1.0, form.absolute);
}

}  // namespace

TEST_CASE("every instruction form gives the results that an H100 gave") {
    const auto record = read_record();
    const std::vector<Form> forms = read_forms(SOURCE_FOLDER "/card/forms.txt");
    CHECK(forms.size() == record.size());
    for (const Form& form : forms) {
        INFO(form.code);
        const auto recorded = record.find(form_key(form));
        REQUIRE_MESSAGE(recorded != record.end(), "record this form on a card, as card/record.cu says");
        const Words ours = form_summary(form, emulate(form));
        REQUIRE(ours.size() == recorded->second.size());
        for (std::size_t i = 0; i < ours.size(); ++i) {
            const std::uint64_t cards = recorded->second[i];
            CHECK_MESSAGE((form.approximate ? is_close(form, ours[i], cards) : ours[i] == cards), "value ", i);
        }
    }
}
