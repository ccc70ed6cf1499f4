#include "execution/hardware.hpp"

#include <fmt/core.h>

#include <optional>

#include "device/card_limits.hpp"
#include "execution/grading_card.hpp"
#include "execution/process_session.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

std::string architecture_obstacle(const Card& card, const Toolchain& toolchain) {
    const char* age = "new";
    const char* remedy = "a newer";
    if (card.architecture < toolchain.architectures.front()) {
        age = "old";
        remedy = "an older";
    }
    return fmt::format(
        "the {} (sm_{}) is too {} for CUDA {}, which compiles for sm_{} to sm_{}; install {} toolkit, and name its "
        "nvcc in KGRADE_NVCC",
        card.name, card.architecture, age, toolchain.cuda_version, toolchain.architectures.front(),
        toolchain.architectures.back(), remedy);
}

/// Why the card cannot be used, if it cannot.
std::optional<std::string> obstacle_for(const Card& card, const Toolchain& toolchain) {
    if (!toolchain.supports(card.architecture)) return architecture_obstacle(card, toolchain);
    if (sharing_of(card) == CardSharing::nobody) {
        return fmt::format("the {} is closed to computing; see nvidia-smi --compute-mode", card.name);
    }
    if (!can_run_kernels(limits_of(card))) {
        return fmt::format("the driver reports limits for the {} under which kernels could not run", card.name);
    }

    // The driver gives CUDA 12.4 as 12040.
    const int driver_major = card.driver_version / 1000;
    const std::int64_t toolkit_major = parse_integer(split(toolchain.cuda_version, '.').front()).value_or(0);
    if (driver_major >= toolkit_major) return std::nullopt;
    return fmt::format("the driver runs CUDA {} at most, but the toolkit is {}; update the driver", driver_major,
                       toolchain.cuda_version);
}

/// The course's model if there is one, and else the first.
const Card& preferred_card(const std::vector<Card>& cards, const Course& course) {
    for (const Card& card : cards) {
        if (contains(card.name, course.card)) return card;
    }
    return cards.front();
}

Hardware emulator_alone(const Toolchain& toolchain, const Course& course, std::string why_no_card) {
    const Card model = grading_card(course, toolchain);
    return {.model = model, .architecture = model.architecture, .why_no_card = std::move(why_no_card)};
}

Hardware passed_over(const Toolchain& toolchain, const Course& course, std::string why) {
    Hardware hardware = emulator_alone(toolchain, course, std::move(why));
    hardware.card_passed_over = true;
    return hardware;
}

Hardware find_hardware(const Toolchain& toolchain, const Course& course) {
    try {
        return choose_among(find_cards(), toolchain, course);
    } catch (const MachineError& error) {
        return passed_over(toolchain, course, error.what());
    }
}

}  // namespace

DeviceChoice parse_device_choice(const std::string& word) {
    if (word == "auto") return DeviceChoice::automatic;
    if (word == "gpu") return DeviceChoice::gpu;
    if (word == "cpu") return DeviceChoice::cpu;
    throw InputError(fmt::format("unknown device '{}'; the choices are auto, gpu and cpu", word));
}

Hardware choose_among(const std::vector<Card>& cards, const Toolchain& toolchain, const Course& course) {
    if (cards.empty()) return emulator_alone(toolchain, course, "the NVIDIA driver is missing, or sees no card");
    std::vector<Card> usable;
    std::string last_obstacle;
    for (const Card& card : cards) {
        if (const std::optional<std::string> obstacle = obstacle_for(card, toolchain)) {
            last_obstacle = *obstacle;
        } else {
            usable.push_back(card);
        }
    }
    if (usable.empty()) return passed_over(toolchain, course, last_obstacle);
    const Card model = preferred_card(usable, course);
    std::erase_if(usable, [&](const Card& card) { return card.name != model.name; });
    return {.cards = usable, .model = model, .architecture = model.architecture};
}

Hardware choose_hardware(DeviceChoice choice, const Toolchain& toolchain, const Course& course) {
    if (choice == DeviceChoice::cpu) return emulator_alone(toolchain, course, "--device cpu was given");
    Hardware hardware = find_hardware(toolchain, course);
    hardware.card_demanded = choice == DeviceChoice::gpu;
    if (hardware.cards.empty() && choice == DeviceChoice::gpu) {
        throw MachineError(
            fmt::format("there is no usable GPU: {}. Use --device cpu to run on the emulator", hardware.why_no_card));
    }
    return hardware;
}

Descriptor lock_card(const Card& card) { return lock_file(machine_wide_lock("card-" + card.uuid)); }

}  // namespace kgrade
