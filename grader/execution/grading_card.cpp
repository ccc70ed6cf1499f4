#include "execution/grading_card.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "device/card_models.hpp"
#include "spec/settings.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/installation.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// The default first.
const std::vector<std::string> shipped_labels{"h100", "h200"};

CardFile shipped_card(const std::string& label) {
    return CardFile::read(data_folder() / "grader/execution/cards" / (label + ".toml"));
}

std::optional<CardFile> own_card_file(const Course& course) {
    if (!fs::exists(course.card_file())) return std::nullopt;
    return CardFile::read(course.card_file());
}

std::optional<Card> handouts_card(const Course& course) {
    const std::optional<CardFile> own = own_card_file(course);
    if (own && own->reported) return own->reported;
    const fs::path file = course.handout_file();
    if (!fs::exists(file)) return std::nullopt;
    const std::optional<Setting> name = Setting::parse(read_file(file), file).find("card");
    if (!name) return std::nullopt;
    return card_named(name->text());
}

std::optional<Card> courses_card(const Course& course) {
    std::optional<Card> card = card_named(course.card);
    if (card && course.states_architecture && card->architecture != course.architecture) return std::nullopt;
    return card;
}

CardFile chosen_card(const std::string& choice) {
    std::string label = choice;
    for (char& letter : label) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    if (std::ranges::count(shipped_labels, label) > 0) return shipped_card(label);
    if (!fs::exists(choice)) {
        throw InputError(fmt::format("unknown card '{}'; give {}, or a file that kgrade calibrate wrote", choice,
                                     join(shipped_labels, ", ")));
    }
    CardFile card = CardFile::read(choice);
    if (!card.description) {
        throw InputError(fmt::format(
            "{} has no measurements; on a machine with the {}, run: kgrade calibrate --out FILE", choice, card.model));
    }
    return card;
}

}  // namespace

Card grading_card(const Course& course, const Toolchain& toolchain) {
    for (const std::optional<Card>& card : {handouts_card(course), courses_card(course)}) {
        if (card && toolchain.supports(card->architecture)) return *card;
    }
    return typical_card(course.architecture);
}

CardFile card_to_estimate_for(const Course& course, const std::string& choice) {
    const std::optional<CardFile> own = own_card_file(course);
    if (!choice.empty()) {
        CardFile card = chosen_card(choice);
        if (own && own->model == card.model)
            card.references.insert(card.references.end(), own->references.begin(), own->references.end());
        return card;
    }
    if (own && own->description) return *own;
    for (const std::optional<Card>& card : {handouts_card(course), card_named(course.card)}) {
        if (!card) continue;
        if (const std::optional<CardFile> described = described_model(course, card->name)) return *described;
    }
    return shipped_card(shipped_labels.front());
}

std::optional<CardFile> described_model(const Course& course, const std::string& model) {
    std::optional<CardFile> own = own_card_file(course);
    if (own && own->description && own->model == model) return own;
    for (const std::string& label : shipped_labels) {
        CardFile card = shipped_card(label);
        if (card.model == model) return card;
    }
    return std::nullopt;
}

}  // namespace kgrade
