#include "tuning/native_card.hpp"

#include <fmt/core.h>

#include <array>
#include <thread>
#include <utility>

#include "compile/instruments.hpp"
#include "execution/hardware.hpp"
#include "gpu/cards.hpp"
#include "report/words.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

constexpr CUstream default_stream = nullptr;
constexpr double native_limit_seconds = 60;

/// A benchmark can afford more runs than a grade's least, unless each is slow.
bool has_enough_for_benchmark(const std::vector<TimedRun>& runs) {
    constexpr std::size_t fewest_runs = 21;
    constexpr double slow_milliseconds = 50;
    if (!has_enough_runs(runs)) return false;
    return runs.size() >= fewest_runs || runs.front().milliseconds > slow_milliseconds;
}

/// It is never destroyed, not even at exit.
void keep_for_ever(std::unique_ptr<Gpu> gpu) {
    static auto* const kept = new std::vector<std::unique_ptr<Gpu>>;
    kept->push_back(std::move(gpu));
}

}  // namespace

class NativeCard::Turns final : public TimedWork {
public:
    Turns(NativeCard& card, const std::vector<NativeCall>& calls, const ValueSteps& values)
        : card_(card), calls_(calls), values_(values) {}

    RunResult run(std::size_t earlier_runs) override {
        values_.draw();
        std::array<TimedRun, 2> runs;
        for (std::size_t turn = 0; turn < calls_.size(); ++turn) {
            // They take turns to go first, so that neither always meets the warmer card.
            const std::size_t which = (turn + earlier_runs) % calls_.size();
            values_.load();
            runs.at(which) = card_.time_once(calls_[which]);
        }
        TimedRun both = runs[0];
        both.reference_milliseconds = runs[1].milliseconds;
        both.reference_clock_ghz = runs[1].clock_ghz;
        return {.run = both};
    }

private:
    NativeCard& card_;
    const std::vector<NativeCall>& calls_;
    const ValueSteps& values_;
};

NativeCard::NativeCard(const Card& card) : NativeCard(card, instruments_image(Toolchain::find(), card.architecture)) {}

NativeCard::NativeCard(const Card& card, const std::string& image)
    : card_(card),
      lock_(lock_card(card)),
      gpu_(open_gpu(card.index, image)),
      limits_(card_limits(card.index)),
      instruments_(image, limits_, default_stream),
      timer_(instruments_, limits_) {}

NativeCard::~NativeCard() {
    // Unmapping the buffers might wait for the work that still uses them. They then go with the process.
    if (!stuck_file_.empty()) keep_for_ever(std::move(gpu_));
}

Address NativeCard::allocate(const Buffer& buffer) {
    const std::optional<Address> start = gpu_->allocate(buffer);
    if (!start) throw MachineError("the card has too little free memory");
    buffers_.push_back(*start);
    if (buffer.role != BufferRole::scratch) arguments_.push_back({*start, buffer.bytes});
    return *start;
}

void NativeCard::release_buffers() {
    if (!stuck_file_.empty()) throw MachineError("the card is still running " + stuck_file_);
    arguments_.clear();
    const std::vector<Address> buffers = std::exchange(buffers_, {});
    for (const Address start : buffers) gpu_->release(start);
}

void NativeCard::run(const NativeCall& call) {
    begin_call();
    call.queue_work();
    // The events serve only as a wait with a limit, which starts once the library has loaded.
    const QueueWork nothing_more = [] { return CUDA_SUCCESS; };
    timer_.events().reset();
    require_ended(call, timer_.events().run(nothing_more, native_limit_seconds));
    end_call(call);
}

Timing NativeCard::time(const std::vector<NativeCall>& calls, const ValueSteps& values) {
    Turns turns(*this, calls, values);
    const TimingResult result = time_on_quiet_card(turns, *this, has_enough_for_benchmark);
    if (!result.timing) throw MachineError("another program is using the card");
    return *result.timing;
}

double NativeCard::contention() { return gpu_->contention(); }

void NativeCard::sleep(std::chrono::milliseconds duration) { std::this_thread::sleep_for(duration); }

TimedRun NativeCard::time_once(const NativeCall& call) {
    const QueueWork queue_work = [&] {
        call.queue_work();
        return CUDA_SUCCESS;  // The runtime keeps its errors for `require_ended`.
    };
    begin_call();
    timer_.begin(arguments_);
    require_ended(call, timer_.run(queue_work, native_limit_seconds));
    const TimedRun run{.milliseconds = timer_.events().milliseconds(), .clock_ghz = timer_.clock_ghz()};
    end_call(call);
    return run;
}

/// Nothing else orders the two streams: this waits for the one that fills the buffers, and `require_ended` for the
/// other.
void NativeCard::begin_call() {
    throw_if_interrupted();
    gpu_->begin_call(CallMode::checked);
}

void NativeCard::require_ended(const NativeCall& call, CUresult result) {
    if (result == CUDA_ERROR_NOT_READY) {
        stuck_file_ = call.file;
        throw MachineError(fmt::format("{} runs past the limit of {:g} s", call.file, native_limit_seconds));
    }
    require(result, ("run " + call.file).c_str());
    call.require_no_error();
}

void NativeCard::end_call(const NativeCall& call) {
    const Observations seen = gpu_->end_call();
    if (!seen.findings.empty()) throw MachineError(call.file + " " + words_for(seen.findings.front()).message);
}

}  // namespace kgrade
