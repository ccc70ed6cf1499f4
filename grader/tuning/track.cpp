#include "tuning/track.hpp"

#include <thread>

#include "gpu/cards.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/installation.hpp"

namespace kgrade {

Track::Track(int card) : Track(card, read_file(helper_folder() / "kgrade-instruments.fatbin")) {}

Track::Track(int card, const std::string& image)
    : gpu_(open_gpu(card, image)), instruments_(image, card_limits(card), nullptr) {
    for (CUevent* event : {&start_, &stop_}) require(driver().cuEventCreate(event, CU_EVENT_DEFAULT), "make an event");
}

Address Track::allocate(const Buffer& buffer) {
    const std::optional<Address> start = gpu_->allocate(buffer);
    if (!start) throw MachineError("the card has too little free memory");
    return buffers_.emplace_back(*start);
}

void Track::clear() {
    for (const Address start : std::exchange(buffers_, {})) gpu_->release(start);
}

void Track::require_quiet() {
    // A burst of someone else's work is waited out. Only a steady load counts.
    for (int look = 0; look < 8; ++look) {
        if (gpu_->contention() < 0.1) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(150));
    }
    throw MachineError("another program is using the card");
}

void Track::run(const NativeCode& code, const std::function<void()>& work) {
    throw_if_interrupted();
    gpu_->begin_call(CallMode::checked);
    work();
    require(driver().cuStreamSynchronize(nullptr), ("run " + code.file()).c_str());
    code.require_no_error();
    const Observations seen = gpu_->end_call();
    if (!seen.findings.empty()) throw MachineError(code.file() + " " + words_for(seen.findings[0]).message);
}

double Track::milliseconds(const NativeCode& code, const std::function<void()>& work) {
    run(code, [&] {
        instruments_.close_gate();
        instruments_.chill_cache();
        require(driver().cuEventRecord(start_, nullptr), "record an event");
        work();
        require(driver().cuEventRecord(stop_, nullptr), "record an event");
        instruments_.open_gate();
    });
    float elapsed = 0;
    require(driver().cuEventElapsedTime(&elapsed, start_, stop_), "read its clock");
    return elapsed;
}

}  // namespace kgrade
