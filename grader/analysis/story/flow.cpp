#include "analysis/story/flow.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <queue>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "judge/source_quotes.hpp"

namespace kgrade {
namespace {

constexpr unsigned bits_per_byte = 8;
// Each takes about a tenth of a second.
constexpr std::uint64_t most_moves_followed = 20'000'000;
constexpr std::uint64_t most_expansion_work = 1'000'000;

std::string_view as_text(const Bytes& bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// The places at which `part` lies in `whole`, in steps of `unit`: none, one, or two of several.
std::vector<std::size_t> places_of(const Bytes& part, const Bytes& whole, std::size_t unit) {
    std::vector<std::size_t> places;
    for (std::size_t at = as_text(whole).find(as_text(part)); at != std::string_view::npos && places.size() < 2;
         at = as_text(whole).find(as_text(part), at + 1)) {
        if (at % unit == 0) places.push_back(at);
    }
    return places;
}

bool only_moves(TraceKind kind) { return kind >= TraceKind::load && kind <= TraceKind::pair; }

}  // namespace

Number number_of(std::uint64_t bits, NumberForm form) {
    const auto as = [&](ElementType type) { return element_at(type, reinterpret_cast<const std::byte*>(&bits), 0); };
    const unsigned unused = (sizeof bits - std::clamp<unsigned>(form.bytes, 1, sizeof bits)) * bits_per_byte;
    switch (form.kind) {
        case NumberForm::whole: return bits << unused >> unused;
        case NumberForm::whole_with_sign: return static_cast<std::int64_t>(bits << unused) >> unused;
        case NumberForm::bfloat: return as(ElementType::bfloat16);
        case NumberForm::real: break;
    }
    if (form.bytes == sizeof(double)) return as(ElementType::float64);
    return as(form.bytes == sizeof(float) ? ElementType::float32 : ElementType::float16);
}

NumberForm form_of(ElementType type) {
    NumberForm form{.kind = NumberForm::real, .bytes = static_cast<std::uint8_t>(size_of(type))};
    if (type == ElementType::bfloat16) form.kind = NumberForm::bfloat;
    if (traits_of(type).is_integer) form.kind = can_hold(type, -1) ? NumberForm::whole_with_sign : NumberForm::whole;
    return form;
}

Flow::Flow(const Assignment& assignment, const Trial& trial, TracedRun run, const Rerun& rerun, Rerun::Code code)
    : assignment_(assignment), trial_(trial), run_(std::move(run)), rerun_(rerun), code_(code) {
    for (const TracedPlace& one : trace().places) {
        std::optional<Match>& match = of_place_.emplace_back();
        if (!one.is_given || !trial.inputs.contains(one.storage.name)) continue;
        const Argument& argument = assignment.argument(one.storage.name);
        match = {static_cast<std::uint32_t>(&argument - assignment.arguments.data()), 0, size_of(argument.type)};
    }
    for (const TracedTransfer& transfer : trace().transfers) {
        of_transfer_.push_back(transfer.kind == Carriage::upload ? match_of(transfer) : std::nullopt);
    }
    note_host_values();
}

void Flow::note_host_values() {
    // A round number, such as 0.25, may as well be written in the source.
    constexpr std::uint32_t last_digits = 0xff;
    std::vector<std::uint32_t> repeated;
    for (std::uint32_t place = 0; place < assignment_.arguments.size(); ++place) {
        const Argument& argument = assignment_.arguments[place];
        if (!argument.on_host || !argument.has_values() || argument.type != ElementType::float32) continue;
        const Array array = trial_.inputs.at(argument.name).spelled_out();
        for (std::int64_t index = 0; std::cmp_less(index, array.count()); ++index) {
            const auto bits = load_element<std::uint32_t>(array.bytes.data(), index);
            if ((bits & last_digits) == 0) continue;
            if (!host_values_.try_emplace(bits, InputElement{place, index}).second) repeated.push_back(bits);
        }
    }
    for (const std::uint32_t bits : repeated) host_values_.erase(bits);
}

/// Host code may pass an element as a parameter, or put it elsewhere before it uploads it.
std::optional<InputElement> Flow::host_element_at(Source origin) const {
    const TraceStep& made = step(origin.step);
    std::uint32_t bits = 0;
    if (made.kind == TraceKind::constant && origin.within == 0 && std::in_range<std::uint32_t>(made.bits)) {
        bits = static_cast<std::uint32_t>(made.bits);
    } else if (made.kind == TraceKind::transfer) {
        const Bytes& sent = trace().transfers.at(made.via).carried.data;
        if (origin.within + sizeof bits <= sent.size()) std::memcpy(&bits, &sent[origin.within], sizeof bits);
    }
    const auto found = host_values_.find(bits);
    return found == host_values_.end() ? std::nullopt : std::optional(found->second);
}

bool Flow::was_written_before(const Storage& storage) const {
    return std::ranges::any_of(run_.written_before, [&](const Storage& one) {
        if (one.kind != storage.kind) return false;
        return one.kind == StorageKind::allocation ? one.host_site == storage.host_site : one.name == storage.name;
    });
}

bool Flow::affords_expansion(std::uint64_t work) const {
    expansion_work_ += work;
    return expansion_work_ <= most_expansion_work;
}

/// A libwb program has its integers as floats. A few bytes could be anything, unless they are an input's first.
std::optional<Flow::Match> Flow::match_of(const TracedTransfer& upload) const {
    constexpr std::size_t telling_bytes = 16;
    const Bytes& sent = upload.carried.data;
    if (sent.empty()) return std::nullopt;
    std::vector<Match> matches;
    for (std::uint32_t place = 0; place < assignment_.arguments.size(); ++place) {
        const Argument& argument = assignment_.arguments[place];
        if (!argument.is_array() || !argument.has_values()) continue;
        std::vector<Array> forms{trial_.inputs.at(argument.name).spelled_out()};
        if (assignment_.libwb && argument.type != ElementType::float32) {
            forms.push_back(Array::from_values(ElementType::float32, forms[0].shape, forms[0].numbers()));
        }
        for (const Array& form : forms) {
            const std::size_t unit = size_of(form.type);
            for (const std::size_t at : places_of(sent, form.bytes, unit)) {
                const bool is_telling = sent.size() >= telling_bytes || (at == 0 && upload.offset == 0);
                if (is_telling) matches.push_back({place, static_cast<std::int64_t>(at), unit});
            }
            // With padding after it.
            const bool is_padded = form.bytes.size() >= telling_bytes && sent.size() > form.bytes.size();
            if (is_padded && as_text(sent).starts_with(as_text(form.bytes))) matches.push_back({place, 0, unit});
        }
    }
    if (matches.size() != 1) return std::nullopt;
    return matches[0];
}

Root Flow::root_in(const Snapshot& snapshot, std::uint64_t offset) const {
    const auto after = std::ranges::upper_bound(snapshot.runs, offset, {}, &ByteRun::offset);
    const ByteRun& run = snapshot.runs.at(after - snapshot.runs.begin() - 1);
    return {.addends = {{run.step, static_cast<std::uint32_t>(run.within + offset - run.offset)}},
            .place = snapshot.place,
            .offset = offset,
            .via = run.via};
}

std::optional<Root> Flow::root_of(const std::string& output, std::uint64_t element) const {
    const Argument& argument = assignment_.argument(output);
    if (argument.on_host || rerun_.has_main()) return root_on_host(output, element);
    for (const Snapshot& snapshot : trace().remains) {
        const Storage& storage = place(snapshot.place).storage;
        if (storage.kind != StorageKind::argument || storage.name != output) continue;
        return root_in(snapshot, element * size_of(argument.type));
    }
    return std::nullopt;
}

/// A download is taken to have landed where the output holds just its bytes.
std::optional<Root> Flow::root_on_host(const std::string& output, std::uint64_t element) const {
    const Array& values = got(output);
    const std::size_t size = size_of(values.type);
    for (auto id = static_cast<std::uint32_t>(trace().transfers.size()); id-- > 1;) {
        const TracedTransfer& download = trace().transfers[id];
        if (download.kind != Carriage::download) continue;
        const Bytes& data = download.carried.data;
        std::size_t start = download.offset;
        if (start > values.bytes.size() || !as_text(values.bytes).substr(start).starts_with(as_text(data))) {
            const std::vector<std::size_t> places = places_of(data, values.bytes, size);
            const bool is_padded = as_text(data).starts_with(as_text(values.bytes)) && values.count() > 1;
            if (places.size() != 1 && !is_padded) continue;
            start = is_padded ? 0 : places[0];
        }
        if (element * size < start || (element + 1) * size > start + data.size()) continue;
        Root root = root_in(download.carried, element * size - start);
        root.offset += download.offset;
        root.download = id;
        return root;
    }
    return values.count() == 1 ? sum_on_host(values) : std::nullopt;
}

std::optional<Root> Flow::sum_on_host(const Array& values) const {
    const auto is_download = [](const TracedTransfer& one) { return one.kind == Carriage::download; };
    const auto last = std::find_if(trace().transfers.rbegin(), trace().transfers.rend(), is_download);
    if (last == trace().transfers.rend()) return std::nullopt;
    const std::size_t size = size_of(values.type);
    Root root{.place = last->place, .download = static_cast<std::uint32_t>(trace().transfers.rend() - last - 1)};
    Number sum = 0;
    Number scale = 0;
    for (std::size_t i = 0; i < last->carried.data.size() / size; ++i) {
        const Number addend = element_at(values.type, last->carried.data.data(), i);
        sum += addend;
        scale += std::fabs(addend);
        root.addends.push_back(root_in(last->carried, i * size).addends[0]);
    }
    constexpr double rounding = 1e-5;
    const bool is_sum = std::isnan(sum) ? std::isnan(values.at(0)) : std::fabs(sum - values.at(0)) <= rounding * scale;
    if (root.addends.empty() || !is_sum) return std::nullopt;
    return root;
}

Source Flow::origin_of(Source source, const std::function<void(StepId)>& passed) const {
    while (only_moves(step(source.step).kind)) {
        if (++moves_followed_ > most_moves_followed) throw std::length_error("a value is moved too often to follow");
        const TraceStep& move = step(source.step);
        if (passed) passed(source.step);
        if (move.kind != TraceKind::pair) {
            source = {move.a, source.within + move.within};
        } else if (source.within < move.within) {
            source.step = move.a;
        } else {
            source = {move.b, source.within - move.within};
        }
    }
    return source;
}

std::optional<Flow::Match> Flow::match_at(Source origin) const {
    const TraceStep& made = step(origin.step);
    if (made.kind == TraceKind::found) return of_place_.at(made.place);
    return made.kind == TraceKind::transfer ? of_transfer_.at(made.via) : std::nullopt;
}

std::optional<InputElement> Flow::input_at(Source origin) const {
    const std::optional<Match> match = match_at(origin);
    if (!match) return host_element_at(origin);
    const auto byte = static_cast<std::uint64_t>(match->first + origin.within);
    const std::uint64_t index = byte / match->element_bytes;
    const std::uint64_t count = trial_.inputs.at(assignment_.arguments[match->argument].name).count();
    if (byte % match->element_bytes != 0 || index >= count) return std::nullopt;
    return InputElement{match->argument, static_cast<std::int64_t>(index)};
}

std::vector<InputElement> Flow::inputs_read_by(const TraceStep& load) const {
    std::vector<InputElement> elements;
    if (load.kind == TraceKind::constant) {
        const auto id = static_cast<StepId>(&load - trace().steps.data());
        if (const std::optional<InputElement> one = host_element_at({id})) elements.push_back(*one);
    }
    if (load.kind != TraceKind::load || step(load.a).kind >= TraceKind::load) return elements;
    for (std::uint32_t byte = 0; byte < load.bytes; ++byte) {
        if (const std::optional<InputElement> one = input_at({load.a, load.within + byte})) elements.push_back(*one);
    }
    return elements;
}

std::vector<StepId> Flow::ancestors(const std::vector<Source>& sources, bool with_reasons) const {
    std::priority_queue<StepId> open;
    for (const Source& source : sources) open.push(source.step);
    std::vector<StepId> found;
    while (!open.empty()) {
        const StepId id = open.top();
        open.pop();
        if (id == no_step || (!found.empty() && found.back() == id)) continue;
        found.push_back(id);
        const TraceStep& one = step(id);
        const bool takes_one_half = one.kind == TraceKind::part && step(one.a).kind == TraceKind::pair;
        if (takes_one_half) {
            open.push(one.within < step(one.a).within ? step(one.a).a : step(one.a).b);
            continue;
        }
        for (const StepId earlier :
             {one.a, one.b, one.kind == TraceKind::store ? no_step : one.c, with_reasons ? one.because : no_step}) {
            if (earlier != no_step) open.push(earlier);
        }
    }
    std::ranges::reverse(found);
    return found;
}

std::vector<InputElement> Flow::inputs_among(const std::vector<StepId>& steps) const {
    std::vector<InputElement> elements;
    for (const StepId id : steps) {
        for (const InputElement& one : inputs_read_by(step(id))) elements.push_back(one);
    }
    std::ranges::sort(elements);
    elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
    return elements;
}

std::vector<bool> Flow::descendants(InputElement element, bool with_reasons) const {
    std::vector<bool> has_part(trace().steps.size());
    for (StepId id = 1; id < has_part.size(); ++id) {
        const TraceStep& one = trace().steps[id];
        if (one.kind == TraceKind::part && only_moves(step(one.a).kind) && input_of({id})) {
            has_part[id] = input_of({id}) == element;
            continue;
        }
        has_part[id] = has_part[one.a] || has_part[one.b] || (one.kind != TraceKind::store && has_part[one.c]) ||
                       (with_reasons && has_part[one.because]);
        if (has_part[id]) continue;
        const std::vector<InputElement> read = inputs_read_by(one);
        has_part[id] = std::ranges::find(read, element) != read.end();
    }
    return has_part;
}

Spot Flow::spot_of(InputElement element) const {
    const std::string& name = assignment_.arguments.at(element.argument).name;
    const Array& array = trial_.inputs.at(name);
    return {.storage = {StorageKind::argument, name, array.shape},
            .element = element.index,
            .value = static_cast<double>(array.at(element.index))};
}

Spot Flow::spot_in(std::uint32_t id, std::uint64_t offset, unsigned element_bytes) const {
    Storage storage = place(id).storage;
    std::uint64_t size = std::max(element_bytes, 1U);
    if (element_count(storage.shape) > 0 && !storage.shape.empty()) {
        size = std::max<std::uint64_t>(place(id).bytes / element_count(storage.shape), 1);
    } else {
        storage.shape = {static_cast<std::int64_t>(place(id).bytes / size)};
    }
    if (storage.kind == StorageKind::allocation) {
        Finding named{.subject = {.storage = storage}};
        named.subject.storage->made_at = host_deed(storage.host_site).where;
        quote_source(named, rerun_.submission());
        storage = named.subject.storage.value();
    }
    storage.host_site = 0;
    return {.storage = std::move(storage), .element = static_cast<std::int64_t>(offset / size)};
}

Spot Flow::spot_of(const TraceStep& access, NumberForm form) const {
    // The counts behind an output of bytes are wider than it.
    if (!form.is_real()) form.bytes = std::max(form.bytes, access.bytes);
    Spot spot = spot_in(access.place, access.offset, std::min(access.bytes, form.bytes));
    spot.value = static_cast<double>(number_of(access.bits, form));
    return spot;
}

Deed Flow::deed_of(ThreadId thread, std::uint32_t line) const {
    const TracedBlock& block = trace().blocks.at(block_of(thread));
    const KernelLaunch& launch = trace().launches.at(block.launch).launch;
    const std::uint32_t number = thread % threads_per_traced_block;
    const Dim3 index{number % launch.block.x, number / launch.block.x % launch.block.y,
                     number / launch.block.x / launch.block.y};
    Finding named{.where = trace().lines.at(line)};
    quote_source(named, rerun_.submission());
    return {.where = named.where, .actor = Actor{.thread = index, .block = block.index}, .launch = launch};
}

Deed Flow::host_deed(std::uint64_t host_site) const {
    const auto [entry, is_new] = host_lines_.try_emplace(host_site);
    if (is_new) {
        Finding named{.where = rerun_.line_at(host_site)};
        quote_source(named, rerun_.submission());
        entry->second = named.where;
    }
    return {.where = entry->second};
}

Deed Flow::launch_deed(const TraceStep& inside) const {
    const TracedLaunch& launch = trace().launches.at(launch_of(inside.thread));
    Deed deed = host_deed(launch.host_site);
    if (deed.where.line == 0) deed.where = deed_of(inside).where;
    deed.launch = launch.launch;
    return deed;
}

Term Flow::term_of(const Factors& factors, const Weight& weight) const {
    Term term{.factor = weight.factor, .is_count = weight.is_count};
    for (const InputElement& element : factors) term.elements.push_back(spot_of(element));
    return term;
}

}  // namespace kgrade
