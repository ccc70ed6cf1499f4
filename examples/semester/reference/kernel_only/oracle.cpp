#include <algorithm>

template <class Real>
void oracle(auto image, auto blurred, int height, int width) {
    constexpr int radius = 2;
    for (int row = 0; row < height; ++row) {
        for (int col = 0; col < width; ++col) {
            Real sum = 0;
            int pixels = 0;
            for (int y = std::max(row - radius, 0); y <= std::min(row + radius, height - 1); ++y) {
                for (int x = std::max(col - radius, 0); x <= std::min(col + radius, width - 1); ++x) {
                    sum += Real(image[y * width + x]);
                    ++pixels;
                }
            }
            blurred[row * width + col] = sum / pixels;
        }
    }
}
