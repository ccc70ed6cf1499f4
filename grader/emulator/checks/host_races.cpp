#include "emulator/checks/host_races.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "emulator/machine/subjects.hpp"

namespace kgrade::emulator {

bool HostRaces::judge(const HostTouch& touch, const Region& region, Frontier& heard) {
    Frontier awaited = touch.awaited;
    awaited.add(heard);
    const std::optional<Rival> rival = rival_in(touch.bytes, touch.writes, awaited);
    if (!rival) return rival_in(touch.nearby, touch.writes, awaited).has_value();
    if (rival->manner.vouches) {
        heard.add(rival->party->precedence.past);
    } else if (racing_sites_.insert(touch.host_site).second) {
        report(touch, *rival, region);
    }
    return false;
}

std::optional<HostRaces::Rival> HostRaces::rival_in(Range bytes, bool host_writes, const Frontier& awaited) const {
    std::optional<Rival> found;
    history_.for_each_layer(bytes, [&](Address granule, const Layer& layer) {
        const bool is_sure_read = layer.manner.plain && !layer.manner.doubtful;
        const bool conflicts = (changes(layer.manner) && !layer.manner.system_wide) || (host_writes && is_sure_read);
        if (found || !conflicts || layer.latest_number <= awaited.latest[layer.chain]) return;
        const Address end = std::min(granule + granule_bytes, bytes.start + bytes.bytes);
        for (Address address = std::max(granule, bytes.start); address < end && !found; ++address) {
            const Toucher toucher = layer.touchers[address - granule];
            if (toucher == no_toucher) continue;
            const StreamParty& party = parties_[toucher - 1];
            if (!party.precedence.lies_in(awaited)) found = Rival{&party, layer.manner, address};
        }
    });
    return found;
}

void HostRaces::report(const HostTouch& touch, const Rival& rival, const Region& region) {
    Finding finding{.cause = Cause::race_with_host,
                    .evidence = UnorderedWork{rival.party->work(rival.manner), {.writes = touch.writes}},
                    .host_site = touch.host_site,
                    .related_host_site = rival.party->site};
    add_element(finding.subject, region, static_cast<std::int64_t>(rival.address - region.start), word_bytes);
    log_.add(std::move(finding), {.cause = Cause::race_with_host, .name = std::to_string(touch.host_site)});
}

}  // namespace kgrade::emulator
