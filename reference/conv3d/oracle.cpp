// Elements `first` to `last - 1` of the correlation of `input` with a 3x3x3 mask, x running fastest, stored from
// output[0]. Neighbours outside the volume count as zero.
template <class Real>
void oracle(auto input, auto mask, Real* output, int depth, int height, int width, long first, long last) {
    for (long at = first; at < last; ++at) {
        Real sum = 0;
        for (long tap = 0; tap < 27; ++tap) {
            const long z = at / width / height + tap / 9 - 1;
            const long y = at / width % height + tap / 3 % 3 - 1;
            const long x = at % width + tap % 3 - 1;
            if (z < 0 || z >= depth || y < 0 || y >= height || x < 0 || x >= width) continue;
            sum += Real(mask[tap]) * Real(input[(z * height + y) * width + x]);
        }
        output[at - first] = sum;
    }
}
