// Orders and answers travel as CBOR behind a 64-bit length.
#include "worker/orders.hpp"

#include "result/json_forms.hpp"
#include "system/error.hpp"

template <>
struct nlohmann::adl_serializer<kgrade::Bytes> {
    static void to_json(kgrade::Json& json, const kgrade::Bytes& bytes) {
        json = std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
    static void from_json(const kgrade::Json& json, kgrade::Bytes& bytes) {
        const auto data = std::as_bytes(std::span(json.get_ref<const std::string&>()));
        bytes.assign(data.begin(), data.end());
    }
};

namespace kgrade {

KGRADE_JSON_FIELDS(ProgramCode, ptx, cubin, resources)
KGRADE_JSON_FIELDS(ProgramRules, scratch_bytes, allow_thrust, allow_cub)
KGRADE_JSON_FIELDS(Buffer, name, role, bytes, type, shape)
KGRADE_JSON_FIELDS(Recipe, type, key, stream, low, high, whole, absolute)
KGRADE_JSON_FIELDS(Bound, absolute, relative, per_scale)
KGRADE_JSON_FIELDS(CallArgument, buffer, bytes, host_array)
KGRADE_JSON_FIELDS(OpenOrder, card, architecture, instruction_limit, instruments, rules, programs)
KGRADE_JSON_FIELDS(ArrangeOrder, buffers)
KGRADE_JSON_FIELDS(StoreOrder, buffer, data)
KGRADE_JSON_FIELDS(GenerateOrder, buffer, recipe)
KGRADE_JSON_FIELDS(PoisonOrder, buffer)
KGRADE_JSON_FIELDS(CallOrder, program, arguments, mode, seconds, scramble, read_back)
KGRADE_JSON_FIELDS(FetchOrder, buffer, indices, first, count)
KGRADE_JSON_FIELDS(CompareOrder, got, want, scale, bound)
KGRADE_JSON_FIELDS(Card, index, name, uuid, architecture, driver_version, memory_bytes, l2_bytes, peak_bytes_per_second,
                   peak_flops)
KGRADE_JSON_FIELDS(Comparison, unwritten, wrong, gross, first_unwritten, first_wrong, error_squares, want_squares)
KGRADE_JSON_FIELDS(Observations, findings, profiles, checks, clock_ghz, milliseconds, techniques)
KGRADE_JSON_FIELDS(CallReport, end, seen, launches, operations, bytes_read_back, bytes_sent_after, read_back_site)
KGRADE_JSON_FIELDS(Answer, error, cards, data, comparison, call, contention)

namespace {

bool send_message(int socket, const Json& message) {
    std::string bytes(sizeof(std::uint64_t), '\0');
    Json::to_cbor(message, bytes);
    const std::uint64_t length = bytes.size() - sizeof length;
    std::memcpy(bytes.data(), &length, sizeof length);
    return send_all(socket, std::as_bytes(std::span(bytes))) == Transfer::done;
}

std::optional<Json> receive_message(int socket) {
    std::uint64_t length = 0;
    if (receive_all(socket, std::as_writable_bytes(std::span(&length, 1))) != Transfer::done) return std::nullopt;
    if (length > std::uint64_t{1} << 34) throw MachineError("a message between kgrade and its worker is garbled");
    std::string bytes(length, '\0');
    if (receive_all(socket, std::as_writable_bytes(std::span(bytes))) != Transfer::done) return std::nullopt;
    return Json::from_cbor(bytes);
}

template <std::size_t Kind = 0>
Order order_of_kind(std::size_t kind, const Json& fields) {
    if constexpr (Kind + 1 < std::variant_size_v<Order>) {
        if (kind != Kind) return order_of_kind<Kind + 1>(kind, fields);
    }
    using One = std::variant_alternative_t<Kind, Order>;
    if constexpr (std::is_empty_v<One>) {
        return One{};
    } else {
        return fields.get<One>();
    }
}

}  // namespace

bool send_order(int socket, const Order& order) {
    const auto fields = []<class One>(const One& one) {
        if constexpr (std::is_empty_v<One>) {
            return Json();
        } else {
            return Json(one);
        }
    };
    return send_message(socket, Json::array({order.index(), std::visit(fields, order)}));
}

std::optional<Order> receive_order(int socket) {
    const auto message = receive_message(socket);
    if (!message) return std::nullopt;
    return order_of_kind(message->at(0).get<std::size_t>(), message->at(1));
}

bool send_answer(int socket, const Answer& answer) { return send_message(socket, Json(answer)); }

std::optional<Answer> receive_answer(int socket) {
    const auto message = receive_message(socket);
    if (!message) return std::nullopt;
    return message->get<Answer>();
}

}  // namespace kgrade
