#pragma once

#include "device/counts.hpp"
#include "tests/emulator/emulated_call.hpp"

namespace kgrade {

/// A surveyed call on kernels/survey.cu, with an input and an output of `elements` floats.
struct SurveyedCall : EmulatedCall {
    static constexpr int elements = 1 << 24;

    SurveyedCall() : EmulatedCall(compiled("survey"), CallMode::surveyed) { device->generate(in, {}); }

    /// Ends the call. Null if the survey could not tell.
    std::shared_ptr<const CallCounts> counts() {
        CHECK(report() == "");
        return observations.counts;
    }

    Address in = float_array("in", BufferRole::input, {elements});
    Address out = output("out", {elements});
};

inline CallCounts survey_of(const std::string& kernel, Config config, int n) {
    SurveyedCall call;
    call.launch(kernel, config, call.in, call.out, n);
    const std::shared_ptr<const CallCounts> counts = call.counts();
    if (!counts) FAIL("no counts for ", kernel);
    return *counts;
}

}  // namespace kgrade
