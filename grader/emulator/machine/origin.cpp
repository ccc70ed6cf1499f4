#include "emulator/machine/origin.hpp"

namespace kgrade::emulator {

bool Origins::Order::operator()(const UnsetValue& a, const UnsetValue& b) const {
    if (a.kind != b.kind) return a.kind < b.kind;
    if (a.where != b.where) return a.where < b.where;
    if (a.host_site != b.host_site) return a.host_site < b.host_site;
    return a.name < b.name;
}

Origin Origins::record(const UnsetValue& source) {
    const auto known = origins_.find(source);
    if (known != origins_.end()) return known->second;

    const std::size_t next = first_recorded + sources_.size();
    if (next > last_origin) return last_origin;
    const auto origin = static_cast<Origin>(next);
    sources_.push_back(source);
    origins_[source] = origin;
    return origin;
}

void Origins::explain(Finding& finding, Origin origin) const {
    const UnsetValue& source = (*this)[origin];
    finding.evidence = source;
    if (source.where != finding.where) finding.related = source.where;
}

}  // namespace kgrade::emulator
