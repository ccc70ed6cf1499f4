#include "fake_machine.hpp"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <stdexcept>
#include <variant>

#include "spec/course.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "values/array.hpp"

namespace kgrade::testing {
namespace {

// Places in `solve(a, b, c, rows, cols)`.
constexpr std::size_t a_argument = 0;
constexpr std::size_t b_argument = 1;
constexpr std::size_t c_argument = 2;

constexpr const char* unoptimised_code = "unoptimised";

std::vector<float> floats_of(const Bytes& bytes) {
    std::vector<float> values(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
}

Bytes bytes_of(const std::vector<float>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    return {bytes.begin(), bytes.end()};
}

struct FakeBuffer {
    Buffer description;
    Array values;

    void poison() {
        const std::uint32_t word = poison_word_for(size_of(description.type));
        values = {.type = description.type, .shape = description.shape, .bytes = Bytes(description.bytes)};
        for (std::size_t i = 0; i < values.bytes.size(); ++i)
            values.bytes[i] = static_cast<std::byte>(word >> (i % 4 * 8));
    }

    /// Poison keeps its bits.
    void take_changes(const std::vector<Number>& before, const std::vector<Number>& after) {
        const Bytes bytes = Array::from_values(values.type, values.shape, after).bytes;
        const std::size_t size = size_of(values.type);
        for (std::size_t i = 0; i < after.size(); ++i) {
            if (!std::isnan(before[i]) || !std::isnan(after[i]))
                std::memcpy(&values.bytes[i * size], &bytes[i * size], size);
        }
    }
};

int first_size(const CallOrder& order) {
    const auto is_value = [](const CallArgument& argument) { return !argument.buffer && !argument.host_array; };
    return load_element<int>(std::ranges::find_if(order.arguments, is_value)->bytes.data(), 0);
}

class FakeWorker final : public WorkerSession {
public:
    FakeWorker(FakeMachine& machine, const SessionSetup& setup) : machine_(machine), setup_(setup) {
        if (!setup_.card) return;
        ++machine_.card_workers_started;
        ++machine_.card_workers_alive;
    }

    ~FakeWorker() override {
        if (setup_.card) --machine_.card_workers_alive;
    }

    void open(const SessionSetup& setup, const std::vector<const Program*>& programs) override {
        note(fmt::format("open {}", programs.size()));
        if (setup.card) machine_.open_card(*setup.card);
        setup_ = setup;
        unoptimised_ = programs.front()->ptx == unoptimised_code;
        session_ = ++machine_.sessions;
    }

    Answer ask(const Order& order) override {
        return std::visit([this](const auto& one) { return answer(one); }, order);
    }

    CallResult call(const CallOrder& order) override {
        const bool is_reference = order.program == 1;
        std::vector<FakeCall>& calls = is_reference ? machine_.reference_calls : machine_.submission_calls;
        const Script& script = is_reference ? machine_.reference : machine_.submission;
        const FakeCall call = describe(order, calls);
        calls.push_back(call);
        FakeReply reply = machine_.lab_solve ? call_lab(order, call, script) : call_sum(order, call, script);
        if (call.on_card) reply.result.seen.milliseconds = reply.milliseconds;
        if (call.timed()) reply.result.seen.clock_ghz = reply.clock_ghz;
        return reply.result;
    }

    void close() override {
        note("close");
        buffers_.clear();
        used_ = true;
    }

private:
    void note(std::string order) {
        if (setup_.card) machine_.card_orders.push_back(std::move(order));
    }

    [[nodiscard]] bool answers_in_memory() const {
        for (const FakeBuffer& buffer : buffers_) {
            if (buffer.description.role != BufferRole::output) continue;
            for (std::uint64_t i = 0; i < buffer.values.count(); ++i) {
                if (!buffer.values.is_unwritten(i)) return true;
            }
        }
        return false;
    }

    [[nodiscard]] std::set<std::string> may_stay_unwritten() const {
        std::set<std::string> names;
        for (const FakeBuffer& buffer : buffers_) {
            if (buffer.description.may_stay_unwritten) names.insert(buffer.description.name);
        }
        return names;
    }

    [[nodiscard]] FakeCall describe(const CallOrder& order, const std::vector<FakeCall>& earlier) const {
        const auto is_timed = [](const FakeCall& call) { return call.timed(); };
        return {
            .on_card = setup_.card.has_value(),
            .on_used_worker = used_,
            .unoptimised = unoptimised_,
            .rows = first_size(order),
            .mode = order.mode,
            .read_back = order.read_back,
            .is_replay = !order.replayed.empty(),
            .seconds = order.seconds,
            .instruction_limit = setup_.instruction_limit,
            .session = session_,
            .earlier_timed_calls = static_cast<std::size_t>(std::count_if(earlier.begin(), earlier.end(), is_timed)),
            .answers_in_memory = answers_in_memory(),
            .card_reserved = machine_.card_reserved(),
            .keeps_what_is_sent = order.sent_bytes_to_keep > 0,
            .may_stay_unwritten = may_stay_unwritten(),
        };
    }

    [[nodiscard]] std::vector<float> values_of(const CallArgument& input) const {
        if (input.buffer) return floats_of(buffers_.at(*input.buffer).values.bytes);
        return floats_of(input.bytes);
    }

    static FakeReply reply_of_one_launch() {
        FakeReply reply;
        reply.result.launches = 1;
        reply.result.operations = 1;
        return reply;
    }

    FakeReply call_sum(const CallOrder& order, const FakeCall& call, const Script& script) {
        const std::size_t output = order.arguments.at(c_argument).buffer.value();
        note(fmt::format("{} {} into {}", call.timed() ? "time" : "call",
                         order.program == 1 ? "reference" : "submission", output));
        const std::vector<float> a = values_of(order.arguments.at(a_argument));
        const std::vector<float> b = values_of(order.arguments.at(b_argument));
        FakeReply reply = reply_of_one_launch();
        for (std::size_t i = 0; i < a.size(); ++i) reply.output.push_back(a[i] + b[i]);
        script(call, reply);
        std::ranges::copy(bytes_of(reply.output), buffers_.at(output).values.bytes.begin());
        return reply;
    }

    FakeReply call_lab(const CallOrder& order, const FakeCall& call, const Script& script) {
        std::map<std::string, FakeBuffer*> passed;
        for (const CallArgument& argument : order.arguments) {
            if (argument.buffer)
                passed[buffers_.at(*argument.buffer).description.name] = &buffers_.at(*argument.buffer);
        }
        FakeReply reply = reply_of_one_launch();
        for (const auto& [name, buffer] : passed) reply.before[name] = buffer->values.numbers();
        reply.arrays = reply.before;
        machine_.lab_solve(reply.arrays);
        script(call, reply);
        for (const auto& [name, buffer] : passed) {
            if (buffer->description.holds_answers()) buffer->take_changes(reply.before.at(name), reply.arrays.at(name));
        }
        return reply;
    }

    Answer answer(const ContentionOrder& /*order*/) {
        note("contention");
        if (machine_.contention.empty()) return {.contention = machine_.later_contention};
        const double share = machine_.contention.front();
        machine_.contention.pop_front();
        return {.contention = share};
    }

    Answer answer(const ArrangeOrder& order) {
        note(fmt::format("arrange {}", order.buffers.size()));
        buffers_.clear();
        for (const Buffer& buffer : order.buffers) buffers_.emplace_back(FakeBuffer{buffer}).poison();
        return {};
    }

    Answer answer(const StoreOrder& order) {
        note(fmt::format("store {}", order.buffer));
        buffers_.at(order.buffer).values.bytes = order.data;  // No array here needs a second piece.
        return {};
    }

    Answer answer(const GenerateOrder& order) {
        note(fmt::format("generate {}", order.buffer));
        FakeBuffer& buffer = buffers_.at(order.buffer);
        buffer.values =
            Array{.type = order.recipe.type, .shape = buffer.values.shape, .recipe = order.recipe}.spelled_out();
        return {};
    }

    Answer answer(const PoisonOrder& order) {
        note(fmt::format("poison {}", order.buffer));
        buffers_.at(order.buffer).poison();
        return {};
    }

    Answer answer(const FetchOrder& order) {
        note(fmt::format("fetch {}", order.buffer));
        const Array& values = buffers_.at(order.buffer).values;
        const std::size_t size = size_of(values.type);
        Answer fetched;
        const auto append = [&](std::uint64_t index) {
            for (std::size_t i = 0; i < size; ++i) fetched.data.push_back(values.bytes.at(index * size + i));
        };
        for (const std::uint64_t index : order.indices) append(index);
        for (std::uint64_t i = 0; i < order.count; ++i) append(order.first + i);
        return fetched;
    }

    Answer answer(const CompareOrder& order) {
        note(fmt::format("compare {} {} {}", order.got, order.want, order.scale));
        const Array& got = buffers_.at(order.got).values;
        const std::vector<Number> want = buffers_.at(order.want).values.numbers();
        const std::vector<double> scale = buffers_.at(order.scale).values.values();
        Comparison comparison;
        visit_element_type(got.type, [&](auto zero) {
            for (std::size_t i = 0; i < want.size(); ++i) {
                comparison.add(i, load_element<decltype(zero)>(got.bytes.data(), i), want[i], scale[i], order.bound);
            }
        });
        return {.comparison = comparison};
    }

    template <class Other>
    Answer answer(const Other& /*order*/) {
        throw std::logic_error("this order does not go through ask");
    }

    FakeMachine& machine_;
    SessionSetup setup_;
    std::vector<FakeBuffer> buffers_;
    int session_ = 0;
    bool used_ = false;
    bool unoptimised_ = false;
};

}  // namespace

void FakeReply::stop_with(Cause cause) {
    result.end = CallEnd::stopped;
    result.seen.findings.push_back({cause});
}

void FakeReply::send(const std::vector<float>& values) {
    const Bytes bytes = bytes_of(values);
    result.sent.insert(result.sent.end(), bytes.begin(), bytes.end());
}

std::unique_ptr<WorkerSession> FakeMachine::start_worker(const SessionSetup& setup) {
    return std::make_unique<FakeWorker>(*this, setup);
}

Descriptor FakeMachine::reserve(const Card& card) {
    if (card_reserved()) throw std::logic_error("a real lock would wait for ever");
    reserved_cards.push_back(card.uuid);
    DescriptorPair pipe = make_pipe();
    reservation_ = std::move(pipe.ours);
    return std::move(pipe.theirs);
}

bool FakeMachine::card_reserved() const {
    pollfd hang_up{.fd = reservation_.get(), .events = POLLIN};
    return reservation_ && poll(&hang_up, 1, 0) == 0;
}

Build FakeBuilder::build(const Assignment& /*assignment*/, const Submission& submission) const {
    if (!contains(submission.text, "#error")) return {.program = Program{.ptx = submission.text}};
    return {.findings = {{.cause = Cause::compiler_error, .where = {submission.built_name(), 1}}}};
}

Program FakeBuilder::build_trusted(const Assignment& /*assignment*/, const fs::path& file) const {
    if (contains(read_file(file), "#error")) throw InputError(file.string() + " does not build");
    return {};
}

std::optional<Program> FakeBuilder::unoptimised(const Program& built) const {
    if (!contains(built.ptx, "debuggable")) return std::nullopt;
    return Program{.ptx = unoptimised_code};
}

void FakeBuilder::locate(const Program& /*program*/, const std::vector<Finding*>& findings) const {
    for (Finding* finding : findings) {
        if (finding->host_site != 0) finding->where = {stub_name, static_cast<int>(finding->host_site)};
    }
}

}  // namespace kgrade::testing
