#pragma once

#include <string>

#include "analysis/speed_advice.hpp"

namespace kgrade {

/// What the kernel does and what to change, in whole sentences.
std::string words_for(const SpeedAdvice& advice);

/// The subject of a sentence, in lower case: "moving bytes to and from device memory".
std::string words_for(SpeedLimit limit);

/// An estimate's card, as people write it: "H100".
std::string card_title(const std::string& label);

/// How far estimates are usually out.
std::string usual_error_sentence();

}  // namespace kgrade
