// Which techniques a call was seen to use, for assignments that require one. Code that never runs counts for nothing.
#include "emulator/checks/observers.hpp"
#include "emulator/instructions/barrier.hpp"
#include "emulator/instructions/collective.hpp"

namespace kgrade::emulator {
namespace {

enum Technique : std::uint8_t { shared_memory, constant_memory, warp_shuffle, atomics, vector_loads, barriers };

constexpr std::array names{"shared_memory", "constant_memory", "warp_shuffle", "atomics", "vector_loads", "barriers"};

class Techniques final : public Observer {
public:
    void accessing(const Access& access) override {
        const Request& request = access.request;
        const Region::Kind kind = access.region->kind;
        if (request.kind == AccessKind::update) used_[is_mbarrier(request.instruction) ? barriers : atomics] = true;
        if (request.kind != AccessKind::load) return;
        if (kind == Region::Kind::shared) used_[shared_memory] = true;
        if (kind == Region::Kind::constant) used_[constant_memory] = true;
        if (kind == Region::Kind::buffer && request.bytes > size_of(access.region->buffer.type))
            used_[vector_loads] = true;
    }

    void barrier_opening(const Block&, unsigned) override { used_[barriers] = true; }

    void lanes_met(const Warp&, const Instruction& instruction, LaneMask, LaneMask) override {
        if (is_shuffle(instruction)) used_[warp_shuffle] = true;
    }

    void call_ended(Observations& observations, bool) override {
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (used_.at(i)) observations.techniques.emplace_back(names.at(i));
        }
    }

private:
    std::array<bool, names.size()> used_{};
};

}  // namespace

std::unique_ptr<Observer> watch_techniques() { return std::make_unique<Techniques>(); }

}  // namespace kgrade::emulator
