// printf and assert. Debugging output is never held against a kernel: it may print unset values or bad strings.
#include "emulator/instructions/library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "emulator/instructions/numbers.hpp"
#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {
namespace {

constexpr std::uint64_t print_limit = 1 << 20;  // As much as the driver's buffer holds.
constexpr std::size_t longest_text = 4096;
constexpr int widest_field = 256;

/// One thread's view of memory.
class Reader {
public:
    Reader(Warp& warp, unsigned lane) : warp_(warp), lane_(lane) {}

    /// Zero outside every region.
    std::uint64_t number(Address address, unsigned bytes) {
        std::uint64_t value = 0;
        if (Region* region = find(address); region != nullptr && region->holds(address, bytes)) {
            region->read(address - region->start, std::as_writable_bytes(std::span(&value, 1)).first(bytes));
        }
        ++warp_.grid.work;
        return value;
    }

    std::string text(Address address) {
        std::string result;
        for (char c = 0; result.size() < longest_text && (c = static_cast<char>(number(address++, 1))) != 0;)
            result += c;
        return result;
    }

    std::uint64_t argument(const Instruction& call, std::size_t index) {
        const CallSite& site = warp_.grid.program.calls[call.target];
        if (index >= site.arguments.size()) return 0;
        const Slot slot = site.arguments[index];
        return number(local_window + warp_.rows[site.frame_pointer][lane_] + slot.offset, std::min(slot.bytes, 8U));
    }

private:
    Region* find(Address& address) {
        const std::uint64_t stack_bytes = warp_.grid.program.stack_bytes;
        if (address - local_window - stack_base < stack_bytes) {
            address += lane_ * stack_bytes - stack_base;
            return warp_.stack.get();
        }
        for (Region& variable : warp_.block.shared) {
            if (variable.holds(address, 1)) return &variable;
        }
        return warp_.grid.memory.nearest(address);
    }

    Warp& warp_;
    unsigned lane_;
};

class Formatter {
public:
    Formatter(Reader& reader, Address format, Address arguments)
        : reader_(reader), format_(reader.text(format)), next_(arguments) {}

    std::string expand() {
        std::string text;
        while (at_ < format_.size() && text.size() < 4 * longest_text) {
            const char c = format_[at_++];
            text += c == '%' ? conversion() : std::string(1, c);
        }
        return text;
    }

    std::uint32_t arguments_used = 0;

private:
    bool at_one_of(std::string_view set) const { return at_ < format_.size() && set.find(format_[at_]) != set.npos; }

    std::uint64_t take(unsigned bytes) {
        next_ = (next_ + bytes - 1) / bytes * bytes + bytes;
        ++arguments_used;
        return reader_.number(next_ - bytes, bytes);
    }

    int field() {
        if (at_one_of("*")) {
            ++at_;
            return std::clamp(static_cast<int>(take(4)), -widest_field, widest_field);
        }
        int value = 0;
        while (at_one_of("0123456789")) value = std::min(value * 10 + (format_[at_++] - '0'), widest_field);
        return value;
    }

    /// The C library only ever sees a specification that is rebuilt here from checked parts.
    std::string conversion() {
        const std::size_t start = at_ - 1;
        std::string spec = "%";
        while (at_one_of("-+ #0")) spec += format_[at_++];
        const int width = field();
        int precision = -1;
        if (at_one_of(".")) {
            ++at_;
            precision = field();
        }
        unsigned bits = 32;
        while (at_one_of("hlzjtL")) bits = format_[at_++] == 'h' ? std::max(bits / 2, 8U) : 64;
        const auto print = [&](const std::string& ending, auto value) {
            std::string text(2 * longest_text, '\0');
            const std::string whole = spec + "*.*" + ending;
            const int length = std::snprintf(text.data(), text.size(), whole.c_str(), width, precision, value);
            return text.substr(0, std::max(length, 0));
        };
        const std::string letter = format_.substr(at_, 1);
        const bool is_signed = at_one_of("di"), is_unsigned = at_one_of("ouxX"), is_real = at_one_of("aAeEfFgG");
        at_ += letter.size();
        if (is_signed) return print("lld", static_cast<long long>(sign_extend(take(bits == 64 ? 8 : 4), bits)));
        if (is_unsigned)
            return print("ll" + letter, static_cast<unsigned long long>(truncate(take(bits == 64 ? 8 : 4), bits)));
        if (is_real) return print(letter, std::bit_cast<double>(take(8)));
        if (letter == "s") return print(letter, reader_.text(take(8)).c_str());
        if (letter == "c") return print("s", std::string(1, static_cast<char>(take(4))).c_str());
        if (letter == "p") return print("s", fmt::format("{:#x}", take(8)).c_str());
        return letter == "%" ? letter : format_.substr(start, at_ - start);
    }

    Reader& reader_;
    std::string format_;
    std::size_t at_ = 0;
    Address next_;
};

void run_printf(Warp& warp, const Instruction& in, LaneMask lanes) {
    Machine& machine = warp.grid.machine;
    const CallSite& site = warp.grid.program.calls[in.target];
    for (const unsigned lane : EachLane{lanes}) {
        std::uint32_t result = 0;
        if (!machine.sampled && machine.printed < print_limit) {
            Reader reader(warp, lane);
            Formatter formatter(reader, reader.argument(in, 0), reader.argument(in, 1));
            const std::string text = formatter.expand();
            std::fwrite(text.data(), 1, text.size(), stdout);
            machine.printed += text.size();
            machine.work += 64;
            result = formatter.arguments_used;
        }
        if (site.results.empty() || site.results[0].bytes != sizeof result) continue;
        const std::uint64_t frame =
            lane * warp.grid.program.stack_bytes + (warp.rows[site.frame_pointer][lane] - stack_base);
        if (const std::uint64_t at = frame + site.results[0].offset;
            warp.stack->holds(local_window + at, sizeof result)) {
            warp.stack->write(at, std::as_bytes(std::span(&result, 1)));
        }
    }
}

void run_failed_assertion(Warp& warp, const Instruction& in, LaneMask lanes) {
    const unsigned lane = first_lane(lanes);
    Reader reader(warp, lane);
    std::string condition = reader.text(reader.argument(in, 0)).substr(0, 200);
    std::replace_if(
        condition.begin(), condition.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    warp.grid.halt({Cause::failed_assert, subject_of(warp, lane), Quote{condition}, warp.where(in, lane)});
}

}  // namespace

Handler library_function(const std::string& name) {
    if (name == "vprintf") return run_printf;
    if (name == "__assertfail") return run_failed_assertion;
    throw Unsupported{Feature::function, name};
}

}  // namespace kgrade::emulator
