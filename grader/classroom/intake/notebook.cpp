#include "classroom/intake/notebook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "classroom/intake/file_names.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Each becomes a file of an upload, which is compared with the others.
constexpr std::size_t most_notebook_files = 200;

struct MagicCell {
    std::string_view magic;  ///< Without its "%%".
    std::string_view arguments;
    std::string_view body;
};

/// Blank lines and Colab's `#@title` may stand before the magic.
std::optional<MagicCell> magic_cell(std::string_view source) {
    while (!source.empty()) {
        const std::size_t end = std::min(source.find('\n'), source.size());
        std::string_view line = trim(source.substr(0, end));
        source.remove_prefix(std::min(end + 1, source.size()));
        if (line.empty() || line.starts_with('#')) continue;
        if (!skip_prefix(line, "%%")) break;
        const std::size_t space = std::min(line.find_first_of(" \t"), line.size());
        return MagicCell{.magic = line.substr(0, space), .arguments = trim(line.substr(space)), .body = source};
    }
    return std::nullopt;
}

/// Without quotes, a root or dots.
std::string plain_cell_path(std::string_view written) {
    const bool quoted = written.size() >= 2 && contains("\"'", written.substr(0, 1)) && written.back() == written[0];
    if (quoted) written = written.substr(1, written.size() - 2);
    std::vector<std::string> parts;
    for (const std::string_view part : split(written, '/')) {
        if (!part.empty() && part != "." && part != "..") parts.emplace_back(part);
    }
    return join(parts, "/");
}

/// The format allows one string, or a list of lines.
std::string cell_source(const nlohmann::json& cell) {
    const nlohmann::json& source = cell.at("source");
    if (source.is_string()) return plain_line_endings(source.get<std::string>());
    return plain_line_endings(join(source.get<std::vector<std::string>>(), ""));
}

class CellReader {
public:
    /// `number` counts cells of all kinds, from 1.
    void read_code(const std::string& source, std::size_t number) {
        const std::optional<MagicCell> cell = magic_cell(source);
        const bool is_file = cell && take(*cell, number);
        if (!is_file && contains_any(source, {"__global__", "<<<"})) notebook_.has_other_cuda = true;
        if (notebook_.files.size() > most_notebook_files)
            throw InputError(fmt::format("it writes more than {} source files", most_notebook_files));
    }

    [[nodiscard]] const Notebook& notebook() const { return notebook_; }

private:
    struct Writer {
        std::size_t file = 0;
        std::size_t cell = 0;
    };

    bool take(const MagicCell& cell, std::size_t number) {
        std::string text(cell.body);
        if (!text.ends_with('\n')) text += '\n';
        if (cell.magic == "cuda" || cell.magic == "cu") {
            write(fmt::format("cell_{}.cu", number), text, number);
            return true;
        }
        if (cell.magic != "writefile" && cell.magic != "file") return false;
        std::string_view arguments = cell.arguments;
        const bool appends = skip_prefix(arguments, "-a ") || skip_prefix(arguments, "--append ");
        const std::string path = plain_cell_path(trim(arguments));
        if (!is_source_name(path)) return false;
        if (appends && writers_.contains(path)) {
            notebook_.files[writers_.at(path).file].text += text;
        } else {
            write(path, text, number);
        }
        return true;
    }

    void write(const std::string& path, const std::string& text, std::size_t number) {
        if (writers_.contains(path)) {
            const Writer& earlier = writers_.at(path);
            NotebookFile& replaced = notebook_.files[earlier.file];
            replaced.path = fmt::format("cell_{}/{}", earlier.cell, path);
            replaced.is_replaced = true;
        }
        writers_[path] = {.file = notebook_.files.size(), .cell = number};
        notebook_.files.push_back({path, text});
    }

    Notebook notebook_;
    std::map<std::string, Writer> writers_;  ///< The latest of each path.
};

Notebook notebook_in(const nlohmann::json& json) {
    if (!json.contains("cells")) throw InputError("it has no cells; download it again as an .ipynb");
    CellReader reader;
    std::size_t number = 0;
    for (const nlohmann::json& cell : json.at("cells")) {
        ++number;
        if (cell.at("cell_type") == "code") reader.read_code(cell_source(cell), number);
    }
    return reader.notebook();
}

}  // namespace

Notebook Notebook::read(const fs::path& file) {
    const std::string text = decode_text(read_file(file, most_notebook_bytes), file.string());
    const auto refusal = [&](const std::exception& error) {
        return InputError(fmt::format("cannot read {} as a notebook: {}", file.string(), error.what()));
    };
    try {
        return notebook_in(nlohmann::json::parse(text));
    } catch (const nlohmann::json::exception& error) {
        throw refusal(error);
    } catch (const InputError& error) {
        throw refusal(error);
    }
}

StudentUpload with_notebook_cells(StudentUpload upload) {
    std::vector<UploadedFile> files;
    for (const UploadedFile& file : upload.files) {
        const DownloadEntry& entry = *file.entry;
        if (entry.cells.empty() || entry.has_cuda_beside_cells) files.push_back(file);
        const std::string folder = file.name.substr(0, file.name.size() - base_name(file.name).size());
        for (const DownloadEntry& cell : entry.cells)
            files.push_back({folder + stem_of(file.name) + cell.path.substr(entry.path.size()), &cell});
    }
    upload.files = std::move(files);
    return upload;
}

}  // namespace kgrade
