// A grey level that is just a whole number may come out one lower in floats, so no pixel but black has one.
void move_off_whole_levels(auto image, long pixels) {
    for (long at = 0; at < pixels; ++at) {
        auto& blue = image[3 * at + 2];
        const int hundredths = 21 * image[3 * at] + 71 * image[3 * at + 1] + 7 * blue;
        if (hundredths > 0 && hundredths % 100 == 0) blue ^= 1;
    }
}

// A dull photograph: a sky that brightens downwards, a sun, and some grain. At night the top third is black.
void paint_photograph(kgrade::Random& random, bool is_night, auto image, int height, int width) {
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

void generate(kgrade::Random& random, std::string_view pattern, auto image, int height, int width) {
    if (pattern != "noise") paint_photograph(random, pattern == "night", image, height, width);
    move_off_whole_levels(image, static_cast<long>(height) * width);
}
