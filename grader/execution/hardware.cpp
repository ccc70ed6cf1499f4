#include "execution/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/worker_session.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string obstacle_for(const Card& card, const Toolchain& toolchain) {
    if (!toolchain.supports(card.architecture)) {
        const bool old = card.architecture < toolchain.architectures.front();
        return fmt::format(
            "the {} (sm_{}) is too {} for CUDA {}, which compiles for sm_{} to sm_{}; install {} toolkit", card.name,
            card.architecture, old ? "old" : "new", toolchain.cuda_version, toolchain.architectures.front(),
            toolchain.architectures.back(), old ? "an older" : "a newer");
    }
    if (card.driver_version / 1000 < parse_integer(split(toolchain.cuda_version, '.')[0]).value_or(0)) {
        return fmt::format("the driver runs CUDA {} at most, but the toolkit is {}; update the driver",
                           card.driver_version / 1000, toolchain.cuda_version);
    }
    return {};
}

}  // namespace

DeviceChoice parse_device_choice(const std::string& word) {
    const std::vector<std::string> words{"auto", "gpu", "cpu"};
    const auto found = std::find(words.begin(), words.end(), word);
    if (found == words.end())
        throw InputError(fmt::format("unknown device '{}'; the choices are auto, gpu and cpu", word));
    return static_cast<DeviceChoice>(found - words.begin());
}

Hardware choose_among(const std::vector<Card>& cards, const Toolchain& toolchain, const Course& course) {
    Hardware hardware{{}, course.architecture};
    for (const Card& card : cards) {
        const std::string obstacle = obstacle_for(card, toolchain);
        if (obstacle.empty()) hardware.cards.push_back(card);
        if (!obstacle.empty()) hardware.why_no_card = obstacle;
    }
    hardware.card_passed_over = hardware.cards.empty();
    if (hardware.cards.empty()) return hardware;
    const auto pinned = std::find_if(hardware.cards.begin(), hardware.cards.end(),
                                     [&](const Card& card) { return contains(card.name, course.card); });
    const Card model = pinned == hardware.cards.end() ? hardware.cards.front() : *pinned;
    std::erase_if(hardware.cards, [&](const Card& card) { return card.name != model.name; });
    return {hardware.cards, model.architecture};
}

Hardware choose_hardware(DeviceChoice choice, const Toolchain& toolchain, const Course& course) {
    if (choice == DeviceChoice::cpu) return {{}, course.architecture, "--device cpu was given"};
    Hardware hardware{{}, course.architecture};
    try {
        hardware = choose_among(find_cards(), toolchain, course);
    } catch (const MachineError& error) {
        hardware.why_no_card = error.what();
    }
    if (hardware.cards.empty() && choice == DeviceChoice::gpu) {
        throw MachineError(
            fmt::format("there is no usable GPU: {}. Use --device cpu to run on the emulator", hardware.why_no_card));
    }
    return hardware;
}

Descriptor lock_card(const Card& card) {
    // Not under TMPDIR, which differs between the users and jobs that share a card.
    const char* folder = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp";
    return lock_file(fmt::format("{}/kgrade-card-{}.lock", folder, card.uuid));
}

}  // namespace kgrade
