// A result as one line of JSON, which docs/formats.md describes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "result/result.hpp"

namespace kgrade {

struct AdviceWords {
    Waste waste = Waste::scattered_loads;
    double gain = 0;
    SourceLine where;
    std::string message;
};

/// The sentences that stand in the JSON beside the data, for programs that show a result. kgrade falls back on them
/// only where a record has no data that it knows.
struct ResultWords {
    std::vector<StoredWords> findings;
    std::vector<std::string> notices;
    std::string speed_obstacle;
    std::string not_graded_reason;
    std::string next_step;
    std::vector<AdviceWords> speed_advice;
};

/// Valid UTF-8 whatever the submission printed. `to_json_line` in report/words.hpp supplies the words.
std::string result_json(const Result& result, const ResultWords& words);
struct ProgramResult;
std::string result_json(const ProgramResult& result, const ResultWords& words);

/// Throws an InputError for what is not a result, or is of a later format.
Result result_from_json(std::string_view text);

}  // namespace kgrade
