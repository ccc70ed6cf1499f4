#include "gpu/cards.hpp"

#include <fmt/core.h>

#include "device/card_limits.hpp"
#include "gpu/driver.hpp"

namespace kgrade {
namespace {

CUdevice device_at(int index) {
    CUdevice device = 0;
    require(driver().cuDeviceGet(&device, index), "be opened");
    return device;
}

std::vector<int> attributes_of(CUdevice device) {
    std::vector<int> values(attribute_count);
    for (int number = 1; number < attribute_count; ++number) {
        const auto attribute = static_cast<CUdevice_attribute>(number);
        int value = 0;
        const CUresult result = driver().cuDeviceGetAttribute(&value, attribute, device);
        const bool is_unknown = result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_NOT_SUPPORTED;
        if (is_unknown) continue;
        require(result, "report its attributes");
        values[number] = value;
    }
    return values;
}

std::string uuid_of(CUdevice device) {
    CUuuid uuid{};
    require(driver().cuDeviceGetUuid(&uuid, device), "report its id");
    std::string digits;
    for (const unsigned char byte : uuid.bytes) digits += fmt::format("{:02x}", byte);
    return digits;
}

Card card_at(int index) {
    const CUdevice device = device_at(index);
    char name[sizeof DeviceLimits::name] = {};
    require(driver().cuDeviceGetName(name, sizeof name - 1, device), "report its name");
    std::size_t memory = 0;
    require(driver().cuDeviceTotalMem(&memory, device), "report its memory");

    Card card = card_from_attributes(name, memory, attributes_of(device));
    card.index = index;
    card.uuid = uuid_of(device);
    require(driver().cuDriverGetVersion(&card.driver_version), "report its driver's version");
    return card;
}

}  // namespace

DeviceLimits card_limits(int index) { return limits_of(card_at(index)); }

std::vector<Card> list_cards() {
    int count = 0;
    try {
        require(driver().cuDeviceGetCount(&count), "be counted");
    } catch (const NoCard&) {
        return {};
    }
    std::vector<Card> cards;
    cards.reserve(count);
    for (int index = 0; index < count; ++index) cards.push_back(card_at(index));
    return cards;
}

}  // namespace kgrade
