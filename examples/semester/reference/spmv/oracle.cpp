template <class Real>
void oracle(auto row_starts, auto columns, auto values, auto x, auto y, int rows, int /*cols*/, int /*nonzeros*/) {
    for (int row = 0; row < rows; ++row) {
        for (int at = row_starts[row]; at < row_starts[row + 1]; ++at)
            y[row] += Real(values[at]) * Real(x[columns[at]]);
    }
}
