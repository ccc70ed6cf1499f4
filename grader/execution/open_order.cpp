#include "execution/open_order.hpp"

namespace kgrade {

OpenOrder open_order(const SessionSetup& setup, const std::vector<const Program*>& programs) {
    OpenOrder order{
        .model = setup.model,
        .instruction_limit = setup.instruction_limit,
        .rules = setup.rules,
    };
    if (setup.card) order.card = setup.card->index;
    for (const Program* program : programs) {
        order.programs.push_back({.ptx = program->ptx,
                                  .cubin = program->cubin,
                                  .resources = program->resources,
                                  .has_main = program->has_main});
    }
    return order;
}

}  // namespace kgrade
