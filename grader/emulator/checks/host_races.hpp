// Races between host code that uses managed memory and the operations that it has not waited for.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "emulator/checks/observers.hpp"
#include "emulator/checks/stream_history.hpp"

namespace kgrade::emulator {

class HostRaces {
public:
    /// The history's touchers number `parties`.
    HostRaces(const StreamHistory& history, const std::vector<StreamParty>& parties, FindingLog& log)
        : history_(history), parties_(parties), log_(log) {}

    /// Logs a race, or adds to `heard` the operation that has signalled the host through these bytes. Returns whether
    /// the touch met nothing, while one nearby would.
    bool judge(const HostTouch& touch, const Region& region, Frontier& heard);

private:
    struct Rival {
        const StreamParty* party = nullptr;
        Manner manner;
        Address address = 0;
    };

    /// A touch of one of the bytes by an operation outside `awaited`. What a kernel polls, host code may set, and its
    /// use of what a kernel updates system-wide is taken to be atomic too.
    [[nodiscard]] std::optional<Rival> rival_in(Range bytes, bool host_writes, const Frontier& awaited) const;
    void report(const HostTouch& touch, const Rival& rival, const Region& region);

    const StreamHistory& history_;
    const std::vector<StreamParty>& parties_;
    FindingLog& log_;
    std::set<std::uint64_t> racing_sites_;  ///< Only some of each one's touches are seen, so none is counted.
};

}  // namespace kgrade::emulator
