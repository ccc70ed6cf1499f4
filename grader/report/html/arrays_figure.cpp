#include "report/html/arrays_figure.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "report/view.hpp"
#include "report/words/names.hpp"
#include "values/array.hpp"
#include "values/number_text.hpp"

namespace kgrade {
namespace {

constexpr std::int64_t most_cells = 4096;
/// A larger array is drawn as small squares, which keep its shape in sight.
constexpr std::int64_t most_cells_with_values = 256;
constexpr int cell_digits = 4;

/// By element.
using TableCells = std::map<std::int64_t, Markup>;

/// How an array is cut into rows, and the rows into tables.
struct ArrayLayout {
    explicit ArrayLayout(const Shape& shape) : elements(static_cast<std::int64_t>(element_count(shape))) {
        constexpr std::int64_t most_columns_of_values = 24;
        constexpr std::int64_t most_columns_of_squares = 160;
        const std::int64_t width = shape.size() < 2 ? 0 : shape.back();
        has_squares = elements > most_cells_with_values || width > most_columns_of_values;
        is_wrapped = width == 0 || width > most_columns_of_squares;
        const std::int64_t wrapped_columns = has_squares ? 64 : 16;
        columns = is_wrapped ? std::clamp<std::int64_t>(elements, 1, wrapped_columns) : width;
        rows = (elements + columns - 1) / columns;
        rows_per_plane = std::max<std::int64_t>(1, is_wrapped ? rows : shape[shape.size() - 2]);
    }

    std::int64_t elements;
    bool has_squares = false;
    bool is_wrapped = false;  ///< Its rows are not the array's own, and go by the flat index of their first elements.
    std::int64_t columns = 1;
    std::int64_t rows = 0;
    std::int64_t rows_per_plane = 1;
};

std::set<std::int64_t> rows_to_show(const ArrayLayout& layout, const std::set<std::int64_t>& wanted) {
    std::set<std::int64_t> rows;
    for (const std::int64_t element : wanted) {
        if (std::ssize(rows) * layout.columns >= most_cells) break;
        if (element >= 0 && element < layout.elements) rows.insert(element / layout.columns);
    }
    return rows;
}

/// "a[2]", of an array with three axes.
std::string plane_name(const TracedArray& array, std::int64_t plane) {
    return element_name(array.name, Shape(array.shape.begin(), array.shape.end() - 2), plane);
}

/// `cell` makes an element's `td`.
template <class MakeCell>
Markup array_tables(const TracedArray& array, const std::string& title, const std::set<std::int64_t>& wanted,
                    MakeCell cell) {
    const ArrayLayout layout(array.shape);
    const std::set<std::int64_t> shown = rows_to_show(layout, wanted);
    std::map<std::int64_t, Markup> planes;
    for (const std::int64_t row : shown) {
        const std::int64_t first = row * layout.columns;
        Markup& rows = planes[row / layout.rows_per_plane];
        rows += markup("\n<tr><th>{}", layout.is_wrapped ? first : row % layout.rows_per_plane);
        for (std::int64_t at = first; at < std::min(first + layout.columns, layout.elements); ++at) rows += cell(at);
    }
    Markup heads;
    constexpr std::int64_t squares_per_head = 8;
    const std::int64_t step = layout.has_squares ? squares_per_head : 1;
    for (std::int64_t column = 0; column < layout.columns; column += step) {
        heads += markup("<th colspan=\"{}\">{}{}", std::min(step, layout.columns - column),
                        layout.is_wrapped && layout.rows > 1 ? "+" : "", column);
    }
    Markup tables;
    for (const auto& [plane, rows] : planes) {
        const bool has_planes = array.shape.size() > 2 && !layout.is_wrapped;
        const Markup caption = has_planes ? markup("<caption>{}</caption>", plane_name(array, plane)) : Markup{};
        tables += markup("<table>{}<tr><th>{}{}</table>\n", caption, heads, rows);
    }
    return markup("<h3>{} <small>{}{}</small></h3>\n<div class=\"planes{}\">{}</div>", title, describe(array.shape),
                  std::ssize(shown) < layout.rows ? ", in part" : "", layout.has_squares ? " squares" : "", tables);
}

bool was_written_by_actor(const TracedOutput& output) { return output.actor && output.actor->action; }

/// One that is not judged may never have been written.
bool has_value(const TracedOutput& output) {
    if (output.mark == Mark::ignored) return was_written_by_actor(output);
    return output.mark != Mark::unwritten;
}

std::string output_sentences(const TracedCase& traced, const TracedOutput& output) {
    const TracedArray& array = traced.arrays[output.array];
    const auto [got, want] = shown_apart(output.got, output.want);
    std::string text = element_name(array.name, array.shape, output.element);
    if (output.mark == Mark::right) {
        text += fmt::format(" is {}, which is right.", shown_number(output.got));
    } else if (output.mark == Mark::ignored) {
        if (has_value(output)) text += fmt::format(" is {}, and", shown_number(output.got));
        text += " is not judged by itself.";
    } else if (output.mark == Mark::unwritten) {
        text += fmt::format(" was never written, and should be {}.", want);
    } else {
        text += fmt::format(" is {}, and should be {}.", got, want);
    }
    if (!output.actor || output.launch >= traced.launches.size()) return text;
    const KernelLaunch& launch = traced.launches[output.launch];
    text += fmt::format(" In {}, {} {}", launch.kernel, actor_name({.launch = launch, .actor = output.actor}),
                        was_written_by_actor(output) ? "wrote it" : "turned away from it");
    if (output.where.line != 0) text += " at " + place_text(output.where);
    return text + ".";
}

std::string triple_text(Dim3 index) { return fmt::format("{} {} {}", index.x, index.y, index.z); }

/// "0:8 0:9 1:2", as the inputs' cells are named.
std::string keys_text(const std::vector<ArrayElements>& lists) {
    std::string text;
    for (const auto& [array, elements] : lists) {
        for (const std::int64_t element : elements)
            text += fmt::format("{}{}:{}", text.empty() ? "" : " ", array, element);
    }
    return text;
}

const char* mark_class(Mark mark) {
    if (mark == Mark::right) return "right";
    if (mark == Mark::ignored) return "ignored";
    return mark == Mark::unwritten ? "unwritten" : "wrong";
}

Markup output_cell(const TracedCase& traced, const TracedOutput& output, Allowance& allowance) {
    Markup story = markup(" title=\"{}\"", output_sentences(traced, output));
    if (output.actor && output.launch < traced.launches.size()) {
        story += markup(R"( data-launch="{}" data-block="{}" data-thread="{}")", output.launch,
                        triple_text(output.actor->block), triple_text(output.actor->thread));
    }
    const std::string read = output.read ? keys_text(*output.read) : "";
    if (output.read) story += markup(" data-read=\"{}\"", read);
    if (output.needed) {
        const std::string needed = keys_text(*output.needed);
        story += markup(" data-needed=\"{}\"", output.read && needed == read ? "read" : needed);
    }
    return markup("<td class=\"{}\"{}>{}", mark_class(output.mark), allowance.take(story) ? story : Markup{},
                  has_value(output) ? shown_number(output.got, cell_digits) : "·");
}

/// By array. The outputs at fault are the first to draw on the allowance.
std::map<std::uint32_t, TableCells> output_cells(const TracedCase& traced, Allowance& allowance) {
    std::map<std::uint32_t, TableCells> cells;
    for (const bool at_fault : {true, false}) {
        for (const TracedOutput& output : traced.outputs) {
            const bool is_fine = output.mark == Mark::right || output.mark == Mark::ignored;
            if (is_fine == at_fault || output.array >= traced.arrays.size()) continue;
            cells[output.array][output.element] = output_cell(traced, output, allowance);
        }
    }
    return cells;
}

/// By array: the elements that some output read or needed.
std::map<std::uint32_t, std::set<std::int64_t>> used_elements(const TracedCase& traced) {
    std::map<std::uint32_t, std::set<std::int64_t>> used;
    const auto add = [&](const std::optional<std::vector<ArrayElements>>& lists) {
        if (!lists) return;
        for (const auto& [array, elements] : *lists) used[array].insert(elements.begin(), elements.end());
    };
    for (const TracedOutput& output : traced.outputs) {
        add(output.read);
        add(output.needed);
    }
    return used;
}

Markup input_html(const TracedArray& array, std::uint32_t number, const std::string& title,
                  std::set<std::int64_t> used) {
    // Only a very large one is cut down to the rows that are used.
    const auto elements = static_cast<std::int64_t>(element_count(array.shape));
    for (std::int64_t element = 0; elements <= most_cells && element < elements; ++element) used.insert(element);
    const auto cell = [&](std::int64_t element) {
        const bool is_known = element < std::ssize(array.values);
        return markup("<td data-key=\"{}:{}\">{}", number, element,
                      is_known ? shown_number(array.values[element], cell_digits) : "");
    };
    return markup("<div class=\"array\">{}</div>\n", array_tables(array, title, used, cell));
}

Markup output_html(const TracedArray& array, const TableCells& cells) {
    std::set<std::int64_t> traced;
    for (const auto& [element, cell] : cells) traced.insert(element);
    const auto cell = [&](std::int64_t element) {
        return cells.contains(element) ? cells.at(element) : Markup{"<td>"};
    };
    return markup("<div class=\"array output\">{}</div>\n", array_tables(array, array.name, traced, cell));
}

Markup launches_html(const TracedCase& traced) {
    std::set<std::uint32_t> numbers;
    for (const TracedOutput& output : traced.outputs) {
        if (output.actor && output.launch < traced.launches.size()) numbers.insert(output.launch);
    }
    Markup all;
    for (const std::uint32_t number : numbers) {
        const KernelLaunch& launch = traced.launches[number];
        all += markup(R"(<data value="{}" data-grid="{}" data-block="{}"></data>)", number, triple_text(launch.grid),
                      triple_text(launch.block));
    }
    return all;
}

}  // namespace

Markup arrays_figure(const TracedCase& traced, Allowance allowance) {
    Allowance for_stories = allowance.one_in(2);
    const std::map<std::uint32_t, TableCells> cells = output_cells(traced, for_stories);
    if (cells.empty()) return {};
    Markup outputs;
    for (const auto& [number, of_array] : cells) {
        const Markup output = output_html(traced.arrays[number], of_array);
        if (allowance.take(output)) outputs += output;
    }
    std::map<std::uint32_t, std::set<std::int64_t>> used = used_elements(traced);
    Markup inputs;
    for (std::uint32_t number = 0; number < traced.arrays.size(); ++number) {
        const TracedArray& array = traced.arrays[number];
        const bool is_output = cells.contains(number);
        if (is_output && array.values.empty() && !used.contains(number)) continue;
        const Markup input = input_html(array, number, is_output ? array.name + ", before" : array.name, used[number]);
        if (allowance.take(input)) inputs += input;
    }
    return markup(R"(<p class="dim">In {} ({}). Choose an output, by a click or with the arrow keys.{}</p>
<div class="arrays">{}<div class="tables">{}<div class="story"><p class="said" aria-live="polite"></p>
<div class="launch"></div><p class="key reads"></p></div></div>
<div class="tables">{}</div></div>
)",
                  traced.name, traced.sizes,
                  for_stories.ran_out() || allowance.ran_out() ? " The page has no room for all of this case." : "",
                  launches_html(traced), outputs, inputs);
}

}  // namespace kgrade
