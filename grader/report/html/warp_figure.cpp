#include "report/html/warp_figure.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <vector>

#include "protocol/limits.hpp"
#include "report/words/names.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Of a cache line, and of a word from each bank.
constexpr std::int64_t row_width = 128;
constexpr std::int64_t bank_bytes = 4;
constexpr std::int64_t sector_width = 32;
/// More cache lines than this are drawn small, side by side.
constexpr std::size_t most_large_rows = 8;

/// From the start of the row in which the storage starts.
using RowAddress = std::int64_t;
using LaneAddresses = std::map<unsigned, RowAddress>;
/// A cache line or a pass: the lanes that use each place in it.
using MemoryRow = std::map<RowAddress, std::vector<unsigned>>;

bool is_consistent(const WarpRequest& request) {
    const bool has_sizes = request.element_bytes > 0 && std::has_single_bit(request.lane_bytes) &&
                           request.lane_bytes <= sector_width && request.launch.block.volume() > 0;
    return has_sizes && request.lanes != 0 && std::popcount(request.lanes) == std::ssize(request.offsets);
}

LaneAddresses addresses_of(const WarpRequest& request) {
    LaneAddresses addresses;
    auto offset = request.offsets.begin();
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        if ((request.lanes >> lane & 1) != 0) addresses[lane] = request.lead + *offset++;
    }
    return addresses;
}

std::vector<MemoryRow> cache_lines_of(const LaneAddresses& addresses) {
    std::map<std::int64_t, MemoryRow> lines;
    for (const auto& [lane, address] : addresses) lines[address / row_width][address].push_back(lane);
    std::vector<MemoryRow> rows;
    rows.reserve(lines.size());
    for (const auto& [number, row] : lines) rows.push_back(row);
    return rows;
}

/// A pass serves one place in each bank. Wide accesses go half or a quarter of a warp at a time.
std::vector<MemoryRow> passes_of(const LaneAddresses& addresses, std::int64_t unit) {
    const std::int64_t lanes_at_a_time = row_width / unit;
    std::vector<MemoryRow> passes;
    std::int64_t group = -1;
    std::size_t first_of_group = 0;
    for (const auto& [lane, address] : addresses) {
        if (lane / lanes_at_a_time != group) first_of_group = passes.size();
        group = lane / lanes_at_a_time;
        const RowAddress place = address / unit * unit;
        const auto is_rival = [&](const auto& use) {
            return use.first != place && (use.first - place) % row_width == 0;
        };
        std::size_t pass = first_of_group;
        while (pass < passes.size() && std::ranges::any_of(passes[pass], is_rival)) ++pass;
        if (pass == passes.size()) passes.emplace_back();
        passes[pass][place].push_back(lane);
    }
    return passes;
}

/// Only an argument's type is known, so other memory goes by words, and without its name.
std::string place_label(const WarpRequest& request, RowAddress address) {
    const std::int64_t offset = address - request.lead;
    if (request.storage.kind == StorageKind::argument)
        return element_name({.storage = request.storage, .element = offset / request.element_bytes});
    if (request.lane_bytes < bank_bytes) return fmt::format("byte {}", offset);
    return fmt::format("word {}", offset / bank_bytes);
}

std::uint64_t first_thread_of(const WarpRequest& request) {
    const Dim3 index = request.actor.thread;
    const Dim3 block = request.launch.block;
    return index.x + std::uint64_t{block.x} * (index.y + block.y * index.z);
}

std::string lane_sentence(const WarpRequest& request, const LaneAddresses& addresses, unsigned lane) {
    const Dim3 block = request.launch.block;
    const auto number = static_cast<std::uint32_t>(first_thread_of(request) + lane);
    if (number >= block.volume()) return fmt::format("Lane {} has no thread: the block has ended.", lane);
    const Dim3 thread{number % block.x, number / block.x % block.y, number / block.x / block.y};
    const std::string name = actor_name({.launch = request.launch, .actor = Actor{thread, request.actor.block}});
    const auto found = addresses.find(lane);
    if (found == addresses.end()) return fmt::format("Lane {} is {}, which sits this one out.", lane, name);
    std::string sentence = fmt::format("Lane {} is {}. It {} {}", lane, name, action_verb(request.actor),
                                       place_label(request, found->second));
    if (request.storage.kind != StorageKind::argument) sentence += " of " + storage_name({.storage = request.storage});
    if (request.storage.kind == StorageKind::shared)
        sentence += fmt::format(", in bank {}", found->second % row_width / bank_bytes);
    if (request.lane_bytes > request.element_bytes)
        sentence += fmt::format(", and what follows: {} bytes in all", request.lane_bytes);
    return sentence + ".";
}

Markup lane_strip(const WarpRequest& request, const LaneAddresses& addresses) {
    Markup lanes;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        lanes += markup(R"(<span role="option" class="{1}" style="--lane:{0}" title="{2}">{0}</span>)", lane,
                        addresses.contains(lane) ? "on" : "off", lane_sentence(request, addresses, lane));
    }
    return markup(
        "<div class=\"row\"><small>lanes</small><div class=\"lanes\" role=\"listbox\" "
        "aria-orientation=\"horizontal\" aria-label=\"The warp's lanes\">{}</div></div>\n",
        lanes);
}

Markup uses_html(const MemoryRow& row, std::int64_t bytes) {
    Markup uses;
    for (const auto& [address, lanes] : row) {
        std::string list;
        for (const unsigned lane : lanes) list += fmt::format("{} ", lane);
        const std::string label = lanes.size() == 1 ? std::to_string(lanes[0]) : fmt::format("×{}", lanes.size());
        uses += markup(R"(<b style="--at:{};--bytes:{};--lane:{}" data-lanes="{}">{}</b>)", address % row_width, bytes,
                       lanes[0], trim(list), label);
    }
    return uses;
}

Markup cache_lines_html(const WarpRequest& request, const std::vector<MemoryRow>& lines) {
    Markup rows;
    for (const MemoryRow& line : lines) {
        std::set<std::int64_t> moved;
        for (const auto& [address, lanes] : line) moved.insert(address % row_width / sector_width);
        Markup sectors;
        for (std::int64_t sector = 0; sector < row_width / sector_width; ++sector)
            sectors += Markup{moved.contains(sector) ? "<i class=\"moved\"></i>" : "<i></i>"};
        rows += markup("<div class=\"row\"><small>{}</small><div class=\"bytes\">{}{}</div></div>\n",
                       place_label(request, line.begin()->first), sectors, uses_html(line, request.lane_bytes));
    }
    return markup(
        "<div class=\"cache-lines{}\">{}</div>\n<p class=\"key\"><span>Each bar is a cache line of four "
        "sectors.</span> "
        "<span><i class=\"used\"></i>what a lane asks for</span> <span><i class=\"moved\"></i>moved with it, "
        "unused</span></p>\n",
        lines.size() > most_large_rows ? " many" : "", rows);
}

Markup passes_html(const std::vector<MemoryRow>& passes, std::int64_t unit) {
    Markup banks;
    for (std::int64_t bank = 0; bank < row_width / bank_bytes; ++bank) banks += markup("<span>{}</span>", bank);
    Markup rows;
    int number = 0;
    for (const MemoryRow& pass : passes) {
        rows += markup("<div class=\"row\"><small>pass {}</small><div class=\"bytes\">{}</div></div>\n", ++number,
                       uses_html(pass, unit));
    }
    return markup(
        "<div class=\"row\"><small>banks</small><div class=\"banks\">{}</div></div>\n<div class=\"passes{}\">{}</div>\n"
        "<p class=\"key\">Each column is a bank, which serves one word in a pass. Lanes that want the same word share "
        "it.</p>\n",
        banks, passes.size() > most_large_rows ? " many" : "", rows);
}

std::string cost_sentence(const WarpRequest& request, std::size_t cache_lines) {
    std::string sentence = fmt::format("In {}, it moves {} of 32 bytes", counted(cache_lines, "cache line"),
                                       counted(request.cost, "sector"));
    if (request.storage.kind == StorageKind::shared)
        sentence = fmt::format("It takes {} {} through the banks", request.cost, request.cost == 1 ? "pass" : "passes");
    const bool wastes = request.cost > request.least_cost;
    sentence += wastes ? fmt::format(", where {} would do.", request.least_cost) : ", and no fewer would do.";
    if (request.actor.action == Action::update) sentence += " Atomic updates of one element also take turns.";
    return sentence;
}

/// One sector too many comes of where a row happens to start, and is not worth an alarm.
const char* cost_class(const WarpRequest& request) {
    if (request.cost <= request.least_cost) return "lean";
    const bool is_slight = request.storage.kind != StorageKind::shared && request.cost == request.least_cost + 1;
    return is_slight ? "fair" : "wasteful";
}

}  // namespace

Markup warp_figure(const WarpRequest& request) {
    if (!is_consistent(request)) return {};
    const LaneAddresses addresses = addresses_of(request);
    const std::vector<MemoryRow> lines = cache_lines_of(addresses);
    const std::int64_t unit = std::max<std::int64_t>(request.lane_bytes, bank_bytes);
    const Markup memory = request.storage.kind == StorageKind::shared ? passes_html(passes_of(addresses, unit), unit)
                                                                      : cache_lines_html(request, lines);
    return markup(
        "<figure class=\"warp\"><figcaption><b class=\"{}\">A warp {} {}.</b> {}</figcaption>\n{}{}"
        "<p class=\"said\" aria-live=\"polite\">{}</p>\n"
        "<p class=\"key\">Warp {} of a block of {}, at {}: the most wasteful such request seen on this "
        "line.</p></figure>\n",
        cost_class(request), action_verb(request.actor), storage_name({.storage = request.storage}),
        cost_sentence(request, lines.size()), lane_strip(request, addresses), memory,
        lane_sentence(request, addresses, addresses.begin()->first), first_thread_of(request) / warp_size,
        request.launch.kernel, request.sizes);
}

}  // namespace kgrade
