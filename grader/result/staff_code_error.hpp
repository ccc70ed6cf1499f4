#pragma once

#include <string>
#include <utility>

#include "result/finding.hpp"
#include "system/error.hpp"

namespace kgrade {

/// What would be a finding in a submission is an error in the course's own code. `what()` says which code, and
/// `error_text` in report/words.hpp adds the finding's words.
struct StaffCodeFault {
    Finding finding;
};

/// `Error` is InputError or MachineError, and decides the exit status.
template <class Error>
class StaffCodeError : public Error, public StaffCodeFault {
public:
    StaffCodeError(const std::string& which_code, Finding found)
        : Error(which_code), StaffCodeFault{std::move(found)} {}
};

}  // namespace kgrade
