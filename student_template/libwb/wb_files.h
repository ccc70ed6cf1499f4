// Part of wb.h: inputs, the expected output and the verdict as libwb has them, from files whose ending gives their
// format.
//
//   .raw .dat        A line with N, or with ROWS COLUMNS, and then the values.
//   .csv .tsv        A rectangle of values.
//   .txt .text       Bytes.
//   .ppm .pbm .pgm   P6, P5, or S6 with a number of channels after the height.
#include <ctype.h>
#include <errno.h>
#include <strings.h>

namespace kgrade_wb {

struct Table {
    Extents extents;
    std::vector<double> values;
};

inline size_t count_of(Extents extents) {
    return static_cast<size_t>(extents.rows) * extents.columns * extents.channels;
}

[[noreturn]] inline void fail(const char* path, const std::string& why) {
    fprintf(stderr, "%s: %s\n", path, why.c_str());
    exit(1);
}

inline bool ends_in(const char* path, const char* ending) {
    const char* dot = strrchr(path, '.');
    return dot != nullptr && strcasecmp(dot, ending) == 0;
}

inline bool is_image_file(const char* path) {
    return ends_in(path, ".ppm") || ends_in(path, ".pbm") || ends_in(path, ".pgm");
}

inline bool is_text_file(const char* path) { return ends_in(path, ".txt") || ends_in(path, ".text"); }

inline bool has_no_header(const char* path) { return ends_in(path, ".csv") || ends_in(path, ".tsv"); }

inline std::string contents_of(const char* path) {
    if (path == nullptr) fail("wbImport", "the command line names no such input; list them as -i FIRST,SECOND");
    FILE* file = fopen(path, "rb");
    if (file == nullptr) fail(path, strerror(errno));
    std::string bytes;
    char piece[1 << 16];
    while (const size_t got = fread(piece, 1, sizeof piece, file)) bytes.append(piece, got);
    if (ferror(file)) fail(path, strerror(errno));
    fclose(file);
    return bytes;
}

inline std::vector<double> numbers_in(const char* path, std::string line) {
    std::replace(line.begin(), line.end(), ',', ' ');
    std::vector<double> numbers;
    std::istringstream words(line);
    for (std::string word; words >> word;) {
        char* end = nullptr;
        numbers.push_back(strtod(word.c_str(), &end));
        if (*end != '\0') fail(path, "'" + word.substr(0, 40) + "' is not a number");
    }
    return numbers;
}

inline int extent_in(const char* path, double number) {
    if (!(number >= 0 && number <= INT32_MAX) || number != floor(number)) fail(path, "its header is not a size");
    return static_cast<int>(number);
}

inline Table read_numbers(const char* path) {
    std::string bytes = contents_of(path);
    if (bytes.compare(0, 3, "\xEF\xBB\xBF") == 0) bytes.erase(0, 3);
    const size_t first_end = std::min(bytes.find_first_of("\r\n"), bytes.size());
    const std::vector<double> first = numbers_in(path, bytes.substr(0, first_end));
    if (first.empty()) fail(path, "its first line is empty");
    if (has_no_header(path)) {
        const std::vector<double> all = numbers_in(path, bytes);
        if (all.size() % first.size() != 0) fail(path, "its rows differ in length");
        return {{2, static_cast<int>(all.size() / first.size()), static_cast<int>(first.size()), 1}, all};
    }

    if (first.size() > 2) fail(path, "its first line must be N, or ROWS COLUMNS");
    const int columns = first.size() == 2 ? extent_in(path, first[1]) : 1;
    Table table = {{2, extent_in(path, first[0]), columns, 1}, numbers_in(path, bytes.substr(first_end))};
    const size_t count = count_of(table.extents);
    if (table.values.size() < count) {
        // Courses have files that lack a value, which libwb makes up.
        const std::string why = "it has " + std::to_string(table.values.size()) + " of its " + std::to_string(count);
        if (2 * table.values.size() < count) fail(path, why + " values");
        fprintf(stderr, "%s: %s values, so the last is repeated\n", path, why.c_str());
    }
    table.values.resize(count, table.values.empty() ? 0 : table.values.back());
    return table;
}

inline int next_in_header(const char* path, std::istream& file) {
    std::string comment;
    while ((file >> std::ws).peek() == '#') std::getline(file, comment);
    int number = 0;
    if (!(file >> number) || number < 0) fail(path, "its header is cut short");
    return number;
}

inline Table read_image(const char* path) {
    const std::string bytes = contents_of(path);
    std::istringstream file(bytes);
    std::string format;
    file >> format;
    if (format != "P6" && format != "P5" && format != "S6") fail(path, "it starts with none of P6, P5 and S6");
    Table image = {{3, 0, 0, format == "P5" ? 1 : 3}, {}};
    image.extents.columns = next_in_header(path, file);
    image.extents.rows = next_in_header(path, file);
    if (format == "S6") image.extents.channels = next_in_header(path, file);
    const int white = next_in_header(path, file);
    if (white < 1 || white > UINT8_MAX) fail(path, "its samples must be bytes");

    const size_t count = count_of(image.extents);
    size_t start = file ? static_cast<size_t>(file.tellg()) + 1 : bytes.size();
    if (start > bytes.size() || bytes.size() - start < count) fail(path, "it has fewer samples than its header says");
    if (bytes.size() - start > count && bytes.compare(start - 1, 2, "\r\n") == 0) ++start;
    for (size_t at = 0; at < count; ++at) {
        image.values.push_back(static_cast<float>(static_cast<unsigned char>(bytes[start + at])) / white);
    }
    return image;
}

inline Table read_table(const char* path) {
    if (path != nullptr && is_image_file(path)) return read_image(path);
    if (path == nullptr || !is_text_file(path)) return read_numbers(path);
    const std::string bytes = contents_of(path);
    Table table = {{1, static_cast<int>(bytes.size()), 1, 1}, {}};
    for (const unsigned char byte : bytes) table.values.push_back(byte);
    return table;
}

/// libwb takes one row for one column.
inline Extents upright(Extents extents) {
    if (extents.rank < 3 && extents.rows == 1) std::swap(extents.rows, extents.columns);
    return extents;
}

template <class Element>
void* copy_of(const std::vector<double>& values) {
    Element* data = wbNewArray(Element, values.size());
    for (size_t at = 0; at < values.size(); ++at) data[at] = static_cast<Element>(values[at]);
    return data;
}

inline void* import(const char* path, Kind kind, Extents& extents) {
    const Table table = read_table(path);
    if (extents.rank == 3 && table.extents.rank != 3) fail(path, "it is not an image");
    extents = upright(table.extents);
    if (kind == real) return copy_of<float>(table.values);
    return kind == integer ? copy_of<int>(table.values) : copy_of<unsigned char>(table.values);
}

inline int import_flag(const char* path) { return atoi(contents_of(path).c_str()); }

inline double clamped(double sample) { return std::min(std::max(sample, 0.0), 1.0); }

inline void write_image(FILE* file, const Table& image) {
    const Extents extents = image.extents;
    if (extents.channels == 1 || extents.channels == 3) {
        fprintf(file, "P%d\n%d %d\n255\n", extents.channels == 1 ? 5 : 6, extents.columns, extents.rows);
    } else {
        fprintf(file, "S6\n%d %d %d\n255\n", extents.columns, extents.rows, extents.channels);
    }
    for (const double sample : image.values) {
        fputc(sample == sample ? static_cast<int>(ceilf(static_cast<float>(clamped(sample)) * 255)) : 0, file);
    }
}

inline void write_numbers(FILE* file, const char* path, const Table& table, int decimals) {
    const Extents extents = table.extents;
    char separator = ' ';
    if (has_no_header(path)) {
        separator = ends_in(path, ".csv") ? ',' : '\t';
    } else if (extents.columns == 1) {
        fprintf(file, "%d\n", extents.rows);
    } else {
        fprintf(file, "%d %d\n", extents.rows, extents.columns);
    }
    for (size_t at = 0; at < table.values.size(); ++at) {
        fprintf(file, "%.*f%c", decimals, table.values[at], (at + 1) % extents.columns == 0 ? '\n' : separator);
    }
}

template <class Element>
void write(const char* path, const Element* data, Extents extents) {
    const Table table = {extents, std::vector<double>(data, data + count_of(extents))};
    FILE* file = fopen(path, "wb");
    if (file == nullptr) fail(path, strerror(errno));
    if (extents.rank == 3) {
        write_image(file, table);
    } else if (is_text_file(path)) {
        for (const double byte : table.values) fputc(static_cast<int>(byte), file);
    } else {
        write_numbers(file, path, table, std::is_integral<Element>::value ? 0 : 6);
    }
    if (fclose(file) != 0) fail(path, strerror(errno));
}

inline std::string described(Extents extents) {
    const std::string table = std::to_string(extents.rows) + " x " + std::to_string(extents.columns);
    return extents.rank == 3 ? table + " x " + std::to_string(extents.channels) : table;
}

/// Prints the first difference, if there is one.
template <class Element>
bool matches(const Table& expected, const Element* data, Extents extents) {
    const std::string shape = described(upright(extents));
    const std::string expected_shape = described(upright(expected.extents));
    if (shape != expected_shape) {
        printf("The solution is %s, but %s is expected\n", shape.c_str(), expected_shape.c_str());
        return false;
    }
    const double libwb_tolerance = 0.2;
    const bool clamps = extents.rank == 3 && extents.channels <= 3;
    for (size_t at = 0; at < expected.values.size(); ++at) {
        const double value = clamps ? clamped(data[at]) : data[at];
        if (fabs(value - expected.values[at]) <= libwb_tolerance) continue;
        printf("Element %zu is %.9g, but %.9g is expected\n", at, value, expected.values[at]);
        return false;
    }
    return true;
}

template <class Element>
bool solution_of(wbArg_t args, const Element* data, Extents extents) {
    if (args.outputFile != nullptr) write(args.outputFile, data, extents);
    if (args.expectedOutput == nullptr) return false;
    const bool is_correct = matches(read_table(args.expectedOutput), data, extents);
    puts(is_correct ? "Solution is correct" : "Solution is NOT correct");
    return is_correct;
}

inline bool solution(wbArg_t args, const void* data, Extents extents) {
    if (extents.rows < 0 || extents.columns < 0 || extents.channels < 0) fail("wbSolution", "a size is negative");
    const bool has_integers = args.type != nullptr && strcasecmp(args.type, "integral_vector") == 0;
    if (has_integers) return solution_of(args, static_cast<const int*>(data), extents);
    return solution_of(args, static_cast<const float*>(data), extents);
}

}  // namespace kgrade_wb
