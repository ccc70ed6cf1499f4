// Orders and answers arrive as they were sent.
#include "worker/channel.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <thread>

#include "system/descriptor.hpp"
#include "system/error.hpp"
#include "worker/binary_form.hpp"

namespace kgrade {
namespace {

template <class Kind>
Kind sent_order(const Kind& order) {
    const DescriptorPair sockets = make_socket_pair();
    // From another thread, since a large order does not fit in the socket.
    const std::jthread sender([&] { send_order(sockets.ours.get(), order); });
    return std::get<Kind>(receive_order(sockets.theirs.get()).value());
}

Answer sent_answer(const Answer& answer) {
    const DescriptorPair sockets = make_socket_pair();
    REQUIRE(send_answer(sockets.theirs.get(), answer));
    return receive_answer(sockets.ours.get()).value();
}

std::optional<Answer> answer_from_words(const std::vector<std::uint64_t>& words) {
    DescriptorPair sockets = make_socket_pair();
    REQUIRE(send_all(sockets.theirs.get(), std::as_bytes(std::span(words))) == Transfer::done);
    sockets.theirs = Descriptor();
    return receive_answer(sockets.ours.get());
}

/// What the bytes of `written` give when they are read as another type.
template <class Wanted, class... Written>
Wanted read_as(const Written&... written) {
    BinaryWriter writer;
    writer.fields(written...);
    Wanted value{};
    BinaryReader(writer.bytes()).read(value);
    return value;
}

}  // namespace

TEST_CASE("an order with no fields keeps its kind") {
    CHECK_NOTHROW(sent_order(ListOrder{}));
    CHECK_NOTHROW(sent_order(CloseOrder{}));
    CHECK_NOTHROW(sent_order(ContentionOrder{}));
}

TEST_CASE("an order to open keeps its device and its binary code") {
    const std::string cubin("\177ELF\0\377", 6);
    OpenOrder order{.card = 0, .instruction_limit = UINT64_MAX, .rules = {.scratch_bytes = 7, .allow_cub = true}};
    order.programs = {{.ptx = "first", .cubin = cubin}, {.resources = "second"}};
    const OpenOrder got = sent_order(order);
    CHECK(got.card == std::optional(0));
    CHECK(got.instruction_limit == UINT64_MAX);
    CHECK(got.rules.scratch_bytes == 7);
    CHECK(got.rules.allow_cub);
    CHECK(got.programs.at(0).cubin == cubin);
    CHECK(got.programs.at(1).resources == "second");
    CHECK_FALSE(sent_order(OpenOrder{}).card.has_value());
}

TEST_CASE("orders keep their buffers, recipes and arguments") {
    const Buffer buffer{.name = "c", .role = BufferRole::output, .type = ElementType::float64, .shape = {3, 5}};
    const Buffer arranged = sent_order(ArrangeOrder{{buffer}}).buffers.at(0);
    CHECK(arranged.name == "c");
    CHECK(arranged.role == BufferRole::output);
    CHECK(arranged.type == ElementType::float64);
    CHECK(arranged.shape == Shape{3, 5});

    CHECK(sent_order(GenerateOrder{.recipe = {.high = 0.1}}).recipe.high == 0.1);
    CHECK(sent_order(FetchOrder{.indices = {9, 2}}).indices == std::vector<std::uint64_t>{9, 2});

    const CallArgument host_array{.bytes = {std::byte{1}, std::byte{0}}, .host_array = true};
    const CallOrder call = sent_order(
        CallOrder{.arguments = {{.buffer = 0}, host_array}, .mode = CallMode::timed, .read_back = ReadBack::scrambled});
    CHECK(call.arguments.at(0).buffer == std::optional<std::size_t>(0));
    CHECK_FALSE(call.arguments.at(1).buffer.has_value());
    CHECK(call.arguments.at(1).bytes == host_array.bytes);
    CHECK(call.arguments.at(1).host_array);
    CHECK(call.mode == CallMode::timed);
    CHECK(call.read_back == ReadBack::scrambled);
}

TEST_CASE("an array larger than the socket's buffer arrives entire") {
    Bytes data(1 << 20);
    for (std::size_t at = 0; at < data.size(); ++at) data[at] = static_cast<std::byte>(at % 251);
    const bool is_same = sent_order(StoreOrder{.data = data}).data == data;
    CHECK(is_same);
}

TEST_CASE("a finding keeps its subject, its evidence and text that is not UTF-8") {
    Finding finding{.cause = Cause::past_the_end, .evidence = Quote{"caf\xE9"}, .where = {"\xD6\xD0.cuh", 12}};
    finding.subject.actor = Actor{.thread = {1, 2, 3}, .action = Action::write};
    finding.subject.storage = Storage{.kind = StorageKind::shared, .name = "tile", .shape = {64}};
    finding.subject.element = -1;
    finding.severity = Severity::warning;
    finding.host_site = 0x401000;
    Answer answer;
    answer.call.seen.findings = {finding, {Cause::bad_free}};

    const std::vector<Finding> findings = sent_answer(answer).call.seen.findings;
    REQUIRE(findings.size() == 2);
    const Finding& got = findings[0];
    CHECK(got.cause == Cause::past_the_end);
    CHECK(got.kind == FindingKind::out_of_bounds);
    CHECK(got.severity == Severity::warning);
    CHECK(got.where == finding.where);
    CHECK(got.host_site == finding.host_site);
    CHECK(evidence_of<Quote>(got).text == "caf\xE9");
    CHECK(got.subject.actor.value().thread == Dim3{1, 2, 3});
    CHECK(got.subject.actor.value().action == std::optional(Action::write));
    CHECK(got.subject.storage.value().name == "tile");
    CHECK(got.subject.element.value() == -1);
    CHECK_FALSE(got.subject.second_actor.has_value());
    CHECK(findings[1].evidence.find<Quote>() == nullptr);
}

TEST_CASE("an answer keeps its counts, its time and numbers that are not finite") {
    Answer answer{.cards = {{.index = 1, .name = "Test Card"}}, .comparison = {.error_squares = HUGE_VAL}};
    answer.call.end = CallEnd::cut_short;
    answer.call.seen.milliseconds = 0.125;
    answer.call.seen.techniques = {Technique::atomics};
    answer.call.seen.profiles = {{.kernel = "k", .lines = {{.where = {"kernel.cu", 3}, .bank_conflicts = 31}}}};

    const Answer got = sent_answer(answer);
    CHECK(got.cards.at(0).name == "Test Card");
    CHECK(std::isinf(got.comparison.error_squares));
    CHECK(got.call.end == CallEnd::cut_short);
    CHECK(got.call.seen.milliseconds == std::optional(0.125));
    CHECK(got.call.seen.techniques == std::vector{Technique::atomics});
    CHECK(got.call.seen.profiles.at(0).lines.at(0).bank_conflicts == 31);
}

TEST_CASE("a message that breaks off is a worker that has gone, and a garbled one an error") {
    CHECK_FALSE(answer_from_words({}).has_value());
    CHECK_FALSE(answer_from_words({64, 0}).has_value());
    CHECK_THROWS_AS(answer_from_words({UINT64_MAX}), MachineError);     // The message's length.
    CHECK_THROWS_AS(answer_from_words({8, UINT64_MAX}), MachineError);  // A string's.
    CHECK_THROWS_AS(answer_from_words({8, 0}), MachineError);           // Fields are missing.
}

TEST_CASE("a value that its type cannot have is garbled") {
    CHECK(read_as<bool>(std::uint8_t{1}));
    CHECK_THROWS_AS(read_as<bool>(std::uint8_t{2}), MachineError);
    CHECK(read_as<Severity>(2) == Severity::note);
    CHECK_THROWS_AS(read_as<Severity>(3), MachineError);
    CHECK_THROWS_AS(read_as<Severity>(-1), MachineError);
    CHECK_THROWS_AS(read_as<std::vector<Severity>>(std::vector{0, 3}), MachineError);

    using Choice = std::variant<ListOrder, CloseOrder>;
    CHECK(std::holds_alternative<CloseOrder>(read_as<Choice>(false, true)));
    CHECK_THROWS_AS(read_as<Choice>(false, false), MachineError);
    CHECK_THROWS_AS(read_as<Choice>(true, true), MachineError);
}

}  // namespace kgrade
