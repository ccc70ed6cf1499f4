#include "report/image_picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "report/error_picture.hpp"
#include "system/arithmetic.hpp"
#include "system/base64.hpp"
#include "system/text.hpp"
#include "values/image.hpp"

namespace kgrade {
namespace {

/// In a terminal, where a character is one pixel wide and two high.
constexpr std::size_t panel_side = 30;
constexpr std::size_t panel_step = panel_side + 2;

struct Panel {
    std::string title;
    Pixels pixels;
};

std::string colour_key(const ErrorMap& map) {
    const std::string key = "grey right, orange partly wrong, red wrong, blue unwritten";
    return has_ignored(map) ? key + ", dark grey does not matter" : key;
}

std::uint32_t colour_for(Mark mark) {
    switch (mark) {
        case Mark::partly_wrong: return 0xFF9F1C;
        case Mark::wrong: return 0xE01B24;
        case Mark::unwritten: return 0x3584E4;
        case Mark::ignored: return 0x505050;
        case Mark::right: break;
    }
    return 0xD0D0D0;
}

std::array<Panel, 3> panels_of(const ErrorMap& map, const Storage& output) {
    Pixels got = map.got_pixels;
    Pixels differences = got;
    for (std::size_t row = 0; row < got.size(); ++row) {
        for (std::size_t column = 0; column < got[row].size(); ++column) {
            const Mark mark = map.marks[row][column];
            differences[row][column] = colour_for(mark);
            if (mark == Mark::unwritten) got[row][column] = colour_for(mark);
        }
    }
    return {{{"your " + output.name, got}, {"expected", map.want_pixels}, {"where they differ", differences}}};
}

/// What stands for two marks that share a place. No error gets lost.
Mark merged(Mark first, Mark second) {
    if (first == second || second == Mark::ignored) return first;
    if (first == Mark::ignored) return second;
    const auto is_wrong = [](Mark mark) { return mark == Mark::wrong || mark == Mark::partly_wrong; };
    return is_wrong(first) || is_wrong(second) ? Mark::partly_wrong : Mark::unwritten;
}

/// Which of `old_count` rows or columns the `place`th of `count` covers.
struct Covered {
    Covered(std::size_t place, std::size_t count, std::size_t old_count)
        : first(place * old_count / count), last(std::max(first + 1, (place + 1) * old_count / count)) {}

    std::size_t first;
    std::size_t last;  ///< One past.
};

Mark mark_over(const ErrorMap& map, Covered rows, Covered columns) {
    Mark mark = Mark::ignored;
    for (std::size_t row = rows.first; row < rows.last; ++row) {
        for (std::size_t column = columns.first; column < columns.last; ++column) {
            mark = merged(mark, map.marks[row][column]);
        }
    }
    return mark;
}

/// As large as fits a terminal's panel. Each new pixel is `tallness` times as high as it is wide.
ErrorMap fitted(const ErrorMap& map, std::size_t tallness) {
    constexpr std::size_t most_zoom = 2;
    const std::size_t old_height = map.marks.size();
    const std::size_t old_width = map.marks[0].size();
    const std::size_t old_side = std::max(old_height, old_width);
    const std::size_t side = old_side * most_zoom <= panel_side ? old_side * most_zoom : std::min(old_side, panel_side);
    const std::size_t height = divide_up(old_height * side, old_side * tallness);
    const std::size_t width = divide_up(old_width * side, old_side);

    ErrorMap small{
        .marks = std::vector<std::vector<Mark>>(height), .got_pixels = Pixels(height), .want_pixels = Pixels(height)};
    for (std::size_t row = 0; row < height; ++row) {
        const Covered rows(row, height, old_height);
        for (std::size_t column = 0; column < width; ++column) {
            const Covered columns(column, width, old_width);
            small.marks[row].push_back(mark_over(map, rows, columns));
            small.got_pixels[row].push_back(map.got_pixels[rows.first][columns.first]);
            small.want_pixels[row].push_back(map.want_pixels[rows.first][columns.first]);
        }
    }
    return small;
}

char shade_of(std::uint32_t colour) {
    constexpr std::string_view shades = ".:-=+*#%@";
    const std::uint32_t sum = (colour >> 16 & brightest) + (colour >> 8 & brightest) + (colour & brightest);
    return shades[sum * shades.size() / (colour_channels * brightest + 1)];
}

std::string image_heading(const Storage& output) {
    const ImageExtents extents(output.shape);
    return fmt::format("{} is {} wide and {} high", output.name, counted(extents.width, "pixel"), extents.height);
}

void append_little_endian(std::string& bytes, std::uint64_t value, int count) {
    for (int i = 0; i < count; ++i) bytes += static_cast<char>(value >> (8 * i));
}

/// The one format that every browser reads and that needs no compression.
std::string bmp_file(const Pixels& pixels) {
    constexpr std::size_t file_header_bytes = 14;
    constexpr std::size_t image_header_bytes = 40;
    constexpr std::size_t header_bytes = file_header_bytes + image_header_bytes;
    constexpr std::size_t row_alignment = 4;
    const std::size_t width = pixels[0].size();
    const std::size_t row_bytes = round_up(colour_channels * width, row_alignment);

    std::string bytes = "BM";
    append_little_endian(bytes, header_bytes + row_bytes * pixels.size(), 8);
    for (const std::size_t field : {header_bytes, image_header_bytes, width, pixels.size()}) {
        append_little_endian(bytes, field, 4);
    }
    append_little_endian(bytes, 1, 2);                    // Planes.
    append_little_endian(bytes, 8 * colour_channels, 2);  // Bits of a pixel.
    bytes.resize(header_bytes);
    for (auto row = pixels.rbegin(); row != pixels.rend(); ++row) {
        for (const std::uint32_t pixel : *row) append_little_endian(bytes, pixel, colour_channels);
        bytes.append(row_bytes - colour_channels * width, '\0');
    }
    return bytes;
}

}  // namespace

bool is_image(const ErrorMap& map) {
    if (map.marks.empty() || map.marks[0].empty()) return false;
    const auto fits_marks = [&](const auto& rows) {
        const auto has_width = [&](const auto& row) { return row.size() == map.marks[0].size(); };
        return rows.size() == map.marks.size() && std::ranges::all_of(rows, has_width);
    };
    return fits_marks(map.marks) && fits_marks(map.got_pixels) && fits_marks(map.want_pixels);
}

std::string image_text(const ErrorMap& map, const Storage& output) {
    const ErrorMap small = fitted(map, 2);
    const auto line_of = [](std::string_view left, std::string_view middle, std::string_view right) {
        return fmt::format("\n{1:<{0}}{2:<{0}}{3}", panel_step, left, middle, right);
    };
    const std::array panels = panels_of(small, output);
    std::string text = image_heading(output) + ", drawn from . for black to @ for white";
    text += line_of(panels[0].title, panels[1].title, panels[2].title);
    for (std::size_t row = 0; row < small.marks.size(); ++row) {
        std::string got;
        std::string want;
        std::string marks;
        for (std::size_t column = 0; column < small.marks[row].size(); ++column) {
            const Mark mark = small.marks[row][column];
            got += mark == Mark::unwritten ? symbol_of(mark) : shade_of(small.got_pixels[row][column]);
            want += shade_of(small.want_pixels[row][column]);
            marks += symbol_of(mark);
        }
        text += line_of(got, want, marks);
    }
    return text + "\n" + key_to_marks(map);
}

void put_image(Page& page, const ErrorMap& map, const Storage& output, std::size_t indent) {
    const std::array panels = panels_of(fitted(map, 1), output);
    page.paragraph(fmt::format("{} ({})", image_heading(output), colour_key(map)), indent, Ink::dim);
    for (std::size_t i = 0; i < panels.size(); ++i) page.tab(indent + i * panel_step).put(panels[i].title);
    page.end_line();
    const std::size_t height = panels[0].pixels.size();
    for (std::size_t row = 0; row < height; row += 2) {
        for (std::size_t i = 0; i < panels.size(); ++i) {
            const Pixels& pixels = panels[i].pixels;
            page.tab(indent + i * panel_step).put_pixels(pixels[row], pixels[std::min(row + 1, height - 1)]);
        }
        page.end_line();
    }
}

Markup image_html(const ErrorMap& map, const Storage& output) {
    Markup figures;
    for (const Panel& panel : panels_of(map, output)) {
        figures +=
            markup(R"(<figure><img alt="{0}" src="data:image/bmp;base64,{1}"><figcaption>{0}</figcaption></figure>)",
                   panel.title, base64_of(bmp_file(panel.pixels)));
    }
    return markup("<div class=\"images\">{}</div>\n<p class=\"dim\">{} ({}).</p>\n", figures, image_heading(output),
                  colour_key(map));
}

}  // namespace kgrade
