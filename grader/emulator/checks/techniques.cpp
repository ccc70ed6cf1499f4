// Which techniques a call was seen to use, for assignments that require one. Code that never runs counts for nothing.
#include <array>
#include <memory>

#include "emulator/checks/observers.hpp"
#include "emulator/instructions/collective.hpp"
#include "emulator/instructions/mbarrier.hpp"

namespace kgrade::emulator {
namespace {

class Techniques final : public Observer {
public:
    void accessing(const Access& access) override {
        const Request& request = access.request;
        if (request.kind == AccessKind::load) note_load(*access.region, request.bytes);
        if (request.kind == AccessKind::update) {
            note(is_mbarrier(request.instruction) ? Technique::barriers : Technique::atomics);
        }
    }

    void barrier_opening(const Block&, unsigned) override { note(Technique::barriers); }

    void lanes_met(const Warp&, const Instruction& instruction, LaneMask, LaneMask) override {
        if (is_shuffle(instruction)) note(Technique::warp_shuffle);
    }

    void call_ended(Observations& observations, bool) override {
        for (std::size_t i = 0; i < used_.size(); ++i) {
            if (used_[i]) observations.techniques.push_back(static_cast<Technique>(i));
        }
    }

private:
    void note(Technique technique) { used_[static_cast<std::size_t>(technique)] = true; }

    void note_load(const Region& region, unsigned bytes) {
        if (region.kind == Region::Kind::shared) note(Technique::shared_memory);
        if (region.kind == Region::Kind::constant) note(Technique::constant_memory);
        if (region.kind == Region::Kind::buffer && bytes > size_of(region.buffer.type)) note(Technique::vector_loads);
    }

    std::array<bool, stored_names(Technique{}).size()> used_{};
};

}  // namespace

std::unique_ptr<Observer> watch_techniques() { return std::make_unique<Techniques>(); }

}  // namespace kgrade::emulator
