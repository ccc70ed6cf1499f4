#include <array>
#include <numeric>

void oracle(auto image, auto result, int height, int width) {
    const long pixels = static_cast<long>(height) * width;
    std::array<long, 256> through{};
    for (long at = 0; at < pixels; ++at) {
        ++through[(21 * image[3 * at] + 71 * image[3 * at + 1] + 7 * image[3 * at + 2]) / 100];
    }
    std::partial_sum(through.begin(), through.end(), through.begin());

    const long black = through[0];
    kgrade::require(black < pixels, "the image is all black");
    for (long at = 0; at < 3 * pixels; ++at) result[at] = 255 * (through[image[at]] - black) / (pixels - black);
}
