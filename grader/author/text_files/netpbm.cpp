#include "author/text_files/netpbm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <optional>
#include <vector>

#include "system/error.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"
#include "values/image.hpp"

namespace kgrade {
namespace {

constexpr std::string_view netpbm_blanks = " \t\r\n\f\v";
/// An editor may put it before a plain image.
constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr std::int64_t largest_white = 65535;

void skip_comment(std::string_view& rest) {
    if (rest.starts_with('#')) rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
}

/// Empty at the end of the file.
std::string_view next_word(std::string_view& rest) {
    do {
        skip_comment(rest);
        rest.remove_prefix(std::min(rest.find_first_not_of(netpbm_blanks), rest.size()));
    } while (rest.starts_with('#'));
    std::string_view word = rest.substr(0, rest.find_first_of(netpbm_blanks));
    word = word.substr(0, word.find('#'));
    rest.remove_prefix(word.size());
    return word;
}

std::int64_t whole_number_in(std::string_view word, const std::string& what, std::int64_t least, std::int64_t most) {
    constexpr std::size_t most_columns_shown = 20;
    if (word.empty()) throw InputError("it ends before " + what);
    const std::optional<std::int64_t> number = parse_integer(word);
    if (number && *number >= least && *number <= most) return *number;
    throw InputError(fmt::format("{} is '{}', which is no whole number from {} to {}", what,
                                 fitting_start(printable(word), most_columns_shown), least, most));
}

std::vector<double> plain_samples(std::string_view rest) {
    std::vector<double> samples;
    for (std::string_view word = next_word(rest); !word.empty(); word = next_word(rest)) {
        const std::string what = fmt::format("value {}", samples.size() + 1);
        samples.push_back(static_cast<double>(whole_number_in(word, what, 0, largest_white)));
    }
    return samples;
}

/// `rest` starts straight after the header's last number. One blank follows that, or a line ending of two characters.
std::vector<double> binary_samples(std::string_view rest, std::uint64_t count, std::size_t sample_bytes) {
    skip_comment(rest);
    const bool has_long_ending = rest.starts_with("\r\n") && (rest.size() - 2) / sample_bytes == count;
    rest.remove_prefix(std::min<std::size_t>(has_long_ending ? 2 : 1, rest.size()));
    // Some programs end the file with a line ending. More than that means that the header is wrong, or that a transfer
    // as text has changed the pixels.
    if (rest.size() / sample_bytes >= count) {
        const std::string_view surplus = rest.substr(count * sample_bytes);
        if (surplus == "\n" || surplus == "\r\n") rest.remove_suffix(surplus.size());
    }
    std::vector<double> samples(rest.size() / sample_bytes);
    for (std::size_t i = 0; i < samples.size(); ++i) {
        for (const char byte : rest.substr(i * sample_bytes, sample_bytes)) {
            samples[i] = samples[i] * (brightest + 1) + static_cast<unsigned char>(byte);
        }
    }
    return samples;
}

}  // namespace

bool is_netpbm(std::string_view bytes) {
    skip_prefix(bytes, utf8_mark);
    if (bytes.size() < 3 || bytes[0] != 'P' || bytes[1] < '1' || bytes[1] > '7') return false;
    return bytes[2] == '#' || contains(netpbm_blanks, bytes.substr(2, 1));
}

NetpbmImage parse_netpbm(std::string_view bytes) {
    skip_prefix(bytes, utf8_mark);
    const std::string_view kind = next_word(bytes);
    const bool is_colour = kind == "P3" || kind == "P6";
    const bool is_plain = kind == "P2" || kind == "P3";
    if (!is_colour && !is_plain && kind != "P5") {
        throw InputError("it is neither a PGM nor a PPM image; convert it to one of those");
    }
    const std::int64_t width = whole_number_in(next_word(bytes), "its width", 1, INT_MAX);
    const std::int64_t height = whole_number_in(next_word(bytes), "its height", 1, INT_MAX);
    const std::int64_t white = whole_number_in(next_word(bytes), "its value for white", 1, largest_white);
    Shape shape{height, width};
    if (is_colour) shape.push_back(colour_channels);

    const std::uint64_t count = element_count(shape);
    const std::vector<double> samples =
        is_plain ? plain_samples(bytes) : binary_samples(bytes, count, white > brightest ? 2 : 1);
    if (samples.size() != count) {
        throw InputError(fmt::format("it is too {}: an image {} wide and {} high has {}, but it holds {}",
                                     samples.size() < count ? "short" : "long", width, height, counted(count, "value"),
                                     samples.size()));
    }
    const auto largest = std::ranges::max_element(samples);
    if (*largest > static_cast<double>(white)) {
        throw InputError(fmt::format("value {} is {}, but the header gives {} for white", largest - samples.begin() + 1,
                                     *largest, white));
    }
    return {Array::from_values(widest_element_type, shape, samples), static_cast<std::uint32_t>(white)};
}

bool fits_netpbm(const Shape& shape) {
    const std::uint64_t channels = ImageExtents(shape).channels;
    return element_count(shape) > 0 && (channels == 1 || channels == colour_channels);
}

const char* netpbm_ending(const Shape& shape) { return ImageExtents(shape).channels == 1 ? ".pgm" : ".ppm"; }

std::string netpbm_file(const Array& image) {
    const ImageExtents extents(image.shape);
    std::string bytes =
        fmt::format("{}\n{} {}\n{}\n", extents.channels == 1 ? "P5" : "P6", extents.width, extents.height, brightest);
    const std::uint64_t count = image.count();
    for (std::uint64_t i = 0; i < count; ++i) bytes += static_cast<char>(brightness_of(image.type, image.at(i)));
    return bytes;
}

}  // namespace kgrade
