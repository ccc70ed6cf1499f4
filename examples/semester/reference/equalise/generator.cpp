// A dull photograph: a sky that brightens downwards, a sun, and some grain. At night the top third is black.
void generate(kgrade::Random& random, std::string_view pattern, auto image, int height, int width) {
    if (pattern == "noise") return;
    const bool is_night = pattern == "night";
    const long sun_row = random.integer(0, height - 1);
    const long sun_col = random.integer(0, width - 1);
    const long sun_radius = (height + width) / 10;
    const long sky = random.integer(60, 110);

    for (long row = 0; row < height; ++row) {
        for (long col = 0; col < width; ++col) {
            const long down = row - sun_row;
            const long across = col - sun_col;
            long level = sky + 40 * row / height;
            if (down * down + across * across < sun_radius * sun_radius) level += 35;
            for (long channel = 0; channel < 3; ++channel) {
                auto& byte = image[3 * (row * width + col) + channel];
                byte = level + 6 * channel + byte % 16;
                if (is_night && row < height / 3) byte = 0;
            }
        }
    }
}
