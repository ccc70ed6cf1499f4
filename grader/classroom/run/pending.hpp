// Who is still to be run.
#pragma once

#include <string>
#include <vector>

#include "classroom/folder/rerun_criteria.hpp"
#include "classroom/folder/result_folder.hpp"
#include "classroom/run/order.hpp"
#include "classroom/run/run_settings.hpp"
#include "compile/toolchain.hpp"
#include "device/card.hpp"

namespace kgrade {

/// What `Conditions::toolchain` holds.
std::string toolchain_condition(const Toolchain& toolchain, const std::string& version);
/// For `Conditions::emulated_card`.
std::string card_condition(const Card& card);

/// Those who need running, after saying why on stderr. With `again` that is everyone whom this run has not yet done.
PartOrder still_to_run(const PartOrder& order, const ResultFolder& folder, const RerunCriteria& criteria,
                       const RunSettings& settings);

}  // namespace kgrade
