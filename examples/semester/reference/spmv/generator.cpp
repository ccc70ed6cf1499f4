#include <algorithm>
#include <vector>

// Entries are dealt to random rows that have room. "long_row" fills one row first, and "empty_rows" skips two in three.
inline std::vector<int> row_lengths(kgrade::Random& random, std::string_view pattern, int rows, int cols,
                                    int nonzeros) {
    int spacing = 1;
    if (pattern == "empty_rows") spacing = 3;
    const long used_rows = (rows + spacing - 1) / spacing;
    kgrade::require(nonzeros <= used_rows * cols, "the matrix has too few places for that many entries");

    std::vector<int> lengths(rows);
    int left = nonzeros;
    if (pattern == "long_row" && rows > 0) {
        lengths[rows / 2] = std::min(cols, left);
        left -= lengths[rows / 2];
    }
    while (left > 0) {
        int& length = lengths[spacing * random.integer(0, used_rows - 1)];
        if (length == cols) continue;
        ++length;
        --left;
    }
    return lengths;
}

// A row's columns rise, and lie near the diagonal, as those of a mesh do.
void generate(kgrade::Random& random, std::string_view pattern, auto row_starts, auto columns, auto /*values*/,
              auto /*x*/, int rows, int cols, int nonzeros) {
    constexpr int widest_step = 8;
    const std::vector<int> lengths = row_lengths(random, pattern, rows, cols, nonzeros);
    int at = 0;
    for (int row = 0; row < rows; ++row) {
        row_starts[row] = at;
        const int length = lengths[row];
        if (length == 0) continue;
        const long step = std::min(widest_step, cols / length);
        const long first = (cols - step * length) * row / std::max(rows - 1, 1);
        for (int place = 0; place < length; ++place) columns[at++] = first + step * place + random.integer(0, step - 1);
    }
    row_starts[rows] = at;
}
