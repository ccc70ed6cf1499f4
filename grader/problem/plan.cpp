#include "problem/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "system/error.hpp"

namespace kgrade {
namespace {

Trial trial_from(const Assignment& assignment, const Oracle& oracle, const Case& one, Dataset dataset,
                 const std::filesystem::path& file) {
    try {
        if (dataset.sizes != one.sizes) {
            throw InputError(fmt::format("it has {}, but the spec says {}", assignment.describe(dataset.sizes),
                                         assignment.describe(one.sizes)));
        }
        return make_trial(assignment, oracle, one, std::move(dataset));
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot use the dataset {}: {}", file.string(), error.what()));
    }
}

void put_in_order(std::vector<Trial>& trials) {
    std::stable_sort(trials.begin(), trials.end(), [](const Trial& left, const Trial& right) {
        return std::pair(left.secret, left.info.scale) < std::pair(right.secret, right.info.scale);
    });
}

}  // namespace

Trial seeded_trial(const Assignment& assignment, const Oracle& oracle, const Case& one, std::string_view seed,
                   std::size_t samples) {
    return make_trial(assignment, oracle, one, {one.sizes, input_recipes(assignment, one, seed)}, samples);
}

std::vector<Trial> public_trials(const Course& course, const Assignment& assignment, const Oracle& oracle) {
    std::vector<Trial> trials;
    for (const Case& one : assignment.cases) {
        if (one.hidden) continue;
        const std::filesystem::path file = course.dataset_file(assignment.name, one.name);
        try {
            trials.push_back(trial_from(assignment, oracle, one, read_dataset(file, assignment), file));
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}\nTo write it afresh, run: kgrade dataset generate -a {}", error.what(),
                                         assignment.name));
        }
    }
    put_in_order(trials);
    return trials;
}

std::vector<Trial> graded_trials(const Course& course, const Assignment& assignment, const Oracle& oracle,
                                 std::string_view secret) {
    std::vector<Trial> trials = public_trials(course, assignment, oracle);
    for (const Case& one : assignment.cases) {
        if (one.scale == Scale::timed && !one.hidden) continue;  // Its timed runs draw their own values.
        trials.push_back(seeded_trial(assignment, oracle, one, secret));
        trials.back().secret = true;
    }
    put_in_order(trials);
    return trials;
}

Trial shape_trial(const Assignment& assignment, const Oracle& oracle, const Sizes& sizes) {
    return seeded_trial(assignment, oracle, {"shape", sizes, scale_for(assignment, sizes)}, public_seed,
                        stored_samples / 4);
}

Trial file_trial(const Assignment& assignment, const Oracle& oracle, const std::filesystem::path& file) {
    Dataset dataset = read_dataset(file, assignment);
    const Case one{file.stem().string(), dataset.sizes, scale_for(assignment, dataset.sizes)};
    return trial_from(assignment, oracle, one, std::move(dataset), file);
}

}  // namespace kgrade
