#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "spec/spec_reading.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// libwb has floats and ints.
bool fits_libwb(const Argument& argument) {
    const ElementTraits& traits = traits_of(argument.type);
    return traits.size == sizeof(float) || (traits.is_integer && traits.size == 1);
}

LibwbForm read_form(const Setting& setting, const Argument& argument) {
    const auto form = setting.choice<LibwbForm>();
    if (form == LibwbForm::matrix && argument.shape.size() != 2) {
        setting.fail(fmt::format("a matrix has two extents, and {} has {}", argument.name, argument.shape.size()));
    }
    if (form == LibwbForm::image && !argument.image) {
        setting.fail(fmt::format("{} needs image = true for this form", argument.name));
    }
    if (form == LibwbForm::volume && size_of(argument.type) == 1) setting.fail("a byte cannot hold a volume's extent");
    return form;
}

std::string read_length(const Setting& setting, const Argument& argument, const Assignment& assignment,
                        const Sizes& largest) {
    std::string length = read_expression(setting, largest);
    for (const Case& one : assignment.cases) {
        const auto elements = static_cast<std::int64_t>(element_count(argument.shape_at(one.sizes)));
        std::int64_t padded = 0;
        try {
            padded = evaluate(length, one.sizes);
        } catch (const InputError& error) {
            setting.fail(fmt::format("in the case {}: {}", one.name, error.what()));
        }
        if (padded > INT_MAX) {
            setting.fail(fmt::format("in the case {} this is {}, and libwb counts in an int", one.name, padded));
        }
        if (padded >= elements) continue;
        setting.fail(fmt::format("in the case {} this is {}, and {} has {} elements", one.name, padded, argument.name,
                                 elements));
    }
    return length;
}

/// A name, or a table with the name.
LibwbFile read_libwb_file(const Setting& entry, const std::vector<std::string>& names, const Assignment& assignment,
                          const Sizes& largest) {
    if (entry.is_list()) entry.fail("give one name here, with no brackets around it");
    if (!entry.is_text()) entry.allow_only({"name", "form", "length"});
    const Setting name = entry.is_text() ? entry : entry.at("name");
    const Argument& argument = assignment.argument(name.word_among(names));
    if (!fits_libwb(argument)) {
        name.fail(fmt::format("{} is of {}, and a libwb program has only float32, int32, uint32 and uint8",
                              argument.name, traits_of(argument.type).spec_name));
    }
    LibwbFile file{.argument = argument.name, .form = usual_libwb_form(argument)};
    if (entry.is_text()) return file;
    if (const auto form = entry.find("form")) file.form = read_form(*form, argument);
    if (const auto length = entry.find("length")) {
        if (file.form != LibwbForm::vector) length->fail("only a vector has a 'length'");
        file.length = read_length(*length, argument, assignment, largest);
    }
    return file;
}

}  // namespace

LibwbLayout read_libwb_layout(const Setting& table, const Assignment& assignment, const Sizes& largest) {
    table.allow_only({"inputs", "output"});
    const std::vector<const Argument*> outputs = assignment.outputs();
    if (outputs.size() != 1) {
        table.fail(fmt::format("wbSolution takes one output, and this assignment has {}", outputs.size()));
    }
    std::vector<std::string> inputs;
    for (const Argument& argument : assignment.arguments) {
        if (argument.has_values()) inputs.push_back(argument.name);
    }

    LibwbLayout layout{.output = read_libwb_file(table.at("output"), {outputs[0]->name}, assignment, largest)};
    const auto is_listed = [&](const std::string& name) {
        return std::ranges::count(layout.inputs, name, &LibwbFile::argument) > 0;
    };
    for (const Setting& entry : table.at("inputs").items()) {
        LibwbFile file = read_libwb_file(entry, inputs, assignment, largest);
        if (is_listed(file.argument)) entry.fail(fmt::format("{} is listed twice", file.argument));
        layout.inputs.push_back(std::move(file));
    }
    for (const std::string& name : inputs) {
        if (!is_listed(name)) table.at("inputs").fail(fmt::format("a program needs {} too; list it", name));
    }
    return layout;
}

}  // namespace kgrade
