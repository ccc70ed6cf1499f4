#include "classroom/intake/part_names.hpp"

#include <algorithm>
#include <cctype>

#include "classroom/folder/lower_case.hpp"
#include "classroom/intake/file_names.hpp"
#include "spec/course.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Where a name stands among a file's words.
struct NamePlace {
    std::string name;
    std::size_t first = 0;
    std::size_t end = 0;
};

bool is_word_letter(char letter) { return !is_ascii(letter) || std::isalnum(static_cast<unsigned char>(letter)) != 0; }

std::vector<std::string> words_of_file_name(std::string_view name) {
    std::vector<std::string> words(1);
    for (const char letter : lower_case(name)) {
        if (is_word_letter(letter)) {
            words.back() += letter;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    if (words.back().empty()) words.pop_back();
    return words;
}

std::vector<NamePlace> places_of_names(const std::vector<std::string>& words, const std::vector<std::string>& names) {
    std::vector<NamePlace> places;
    for (const std::string& name : names) {
        const std::string letters = join(words_of_file_name(name), "");
        for (std::size_t first = 0; first < words.size(); ++first) {
            std::string run;
            std::size_t end = first;
            while (end < words.size() && run.size() < letters.size()) run += words[end++];
            if (run == letters && end > first) places.push_back({name, first, end});
        }
    }
    return places;
}

/// "scan_fast" hides "scan". A number does not, since browsers and course systems number their copies.
std::set<std::string> names_among_words(std::string_view stem, const std::vector<std::string>& names) {
    const std::vector<std::string> words = words_of_file_name(stem);
    const std::vector<NamePlace> places = places_of_names(words, names);
    std::set<std::string> found;
    for (const NamePlace& place : places) {
        const auto hides_it = [&](const NamePlace& outer) {
            const bool holds_it = outer.first <= place.first && place.end <= outer.end;
            const bool adds_a_number = outer.first == place.first && parse_integer(words[outer.end - 1]);
            return holds_it && outer.end - outer.first > place.end - place.first && !adds_a_number;
        };
        if (std::ranges::none_of(places, hides_it)) found.insert(place.name);
    }
    return found;
}

std::set<std::string> name_equal_to(std::string_view stem, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        if (lower_case(name) == lower_case(stem)) return {name};
    }
    return {};
}

/// Of the nearest folder that bears any.
std::set<std::string> names_of_folders(std::string_view path, const std::vector<std::string>& names) {
    std::vector<std::string_view> folders = split(path, '/');
    folders.pop_back();
    std::reverse(folders.begin(), folders.end());
    for (const std::string_view folder : folders) {
        std::set<std::string> found = name_equal_to(folder_stem(folder), names);
        if (found.empty()) found = names_among_words(folder_stem(folder), names);
        if (!found.empty()) return found;
    }
    return {};
}

}  // namespace

std::set<std::string> names_borne_by(std::string_view path, const std::vector<std::string>& names) {
    std::set<std::string> found = names_of_folders(path, names);
    if (name_before_upload(path) == stub_name && !found.empty()) return found;
    std::set<std::string> exact = name_equal_to(stem_of(path), names);
    if (!exact.empty()) return exact;
    std::set<std::string> own = names_among_words(stem_of(path), names);
    const bool was_called_just_that = !name_equal_to(stem_of(name_before_upload(path)), names).empty();
    if (!was_called_just_that) own.merge(found);
    return own;
}

std::string owner_beside_part(const std::string& stem, const std::vector<std::string>& parts) {
    std::string owner;
    for (const std::string& part : parts) {
        if (stem.size() <= part.size() + 1) continue;
        const std::size_t length = stem.size() - part.size() - 1;
        if (!owner.empty() && owner.size() < length) continue;
        if (lower_case(stem.substr(length + 1)) == lower_case(part) && !is_word_letter(stem[length])) {
            owner = stem.substr(0, length);
        } else if (lower_case(stem.substr(0, part.size())) == lower_case(part) && !is_word_letter(stem[part.size()])) {
            owner = stem.substr(part.size() + 1);
        }
    }
    return owner;
}

}  // namespace kgrade
