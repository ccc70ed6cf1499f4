#include "platforms/colab_notebook.hpp"

#include <fmt/core.h>

#include <map>

#include "classroom/intake/notebook.hpp"
#include "compile/staff_files.hpp"
#include "platforms/packing.hpp"
#include "result/json_forms.hpp"
#include "spec/lab.hpp"
#include "system/base64.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

/// Where the first cell unpacks the handout. It names no assignment, so that only a file's own folder does.
constexpr const char* unpacked_handout = "handout";

constexpr const char* notebook_introduction = R"(# How this works

1. Choose *File > Save a copy in Drive*. For a GPU, choose *Runtime > Change runtime type > T4 GPU*. Without one, your
   code runs on kgrade's emulator, which checks everything but speed.
2. Run the next cell, and again whenever the runtime has been reset.
3. Write your code under the line `%%writefile`, and leave that line as it is. Run that cell to save the code, and the
   one after it to check it. In a report, line 1 is the first one under `%%writefile`.
4. To hand it in, choose *File > Download > Download .ipynb*, and upload that file.

If your code needs a newer card than the T4, add `--device cpu` to the check, for an emulator of the course's card.)";

/// A notebook's text cannot link to files, so its figures go into it.
std::string statement_with_figures(const fs::path& folder) {
    const std::map<std::string, std::string> types{
        {".png", "png"}, {".jpg", "jpeg"}, {".jpeg", "jpeg"}, {".gif", "gif"}, {".svg", "svg+xml"}};
    std::string statement = read_text(folder / "README.md");
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        const auto type = types.find(entry.path().extension().string());
        if (type == types.end()) continue;
        const std::string path = entry.path().lexically_relative(folder).string();
        const std::string data = fmt::format("data:image/{};base64,{}", type->second, base64_of(read_file(entry)));
        for (const std::string link : {"](", "src=\""}) {
            for (const std::string& spelling : {path, "./" + path})
                statement = replace_all(statement, link + spelling, link + data);
        }
    }
    return statement;
}

Json notebook_cell(const char* type, std::string_view source) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(trim(source), '\n')) lines.push_back(std::string(line) + "\n");
    lines.back().pop_back();
    Json cell;
    cell["cell_type"] = type;
    cell["metadata"] = Json::object();
    cell["source"] = lines;
    return cell;
}

Json text_cell(std::string_view markdown) { return notebook_cell("markdown", markdown); }

Json code_cell(std::string_view source) {
    Json cell = notebook_cell("code", source);
    cell["execution_count"] = nullptr;
    cell["outputs"] = Json::array();
    return cell;
}

class NotebookWriter {
public:
    explicit NotebookWriter(const Course& handout) : handout_(handout) {}

    void add_statement_of_lab(const Lab& lab) {
        const fs::path folder = handout_.assignment_folder(lab.name);
        if (lab.has_own_file() && fs::exists(folder / "README.md"))
            cells_.push_back(text_cell(statement_with_figures(folder)));
    }

    void add_part(const std::string& name) {
        cells_.push_back(text_cell(statement_with_figures(handout_.assignment_folder(name))));
        const fs::path file = file_to_edit(handout_, name);
        const StaffFiles staff = StaffFiles::load(handout_, handout_.assignment(name));
        for (const auto& [path, text] : staff.editable()) add_file(file.parent_path() / path, text);
        add_file(file, read_file(file));
        cells_.push_back(code_cell(fmt::format("!cd {} && kgrade check -a {}", unpacked_handout, shell_quoted(name))));
    }

    [[nodiscard]] std::string text(const std::string& wheel_url) const {
        Json notebook;
        // Cells need no ids before 4.5.
        notebook["nbformat"] = 4;
        notebook["nbformat_minor"] = 4;
        notebook["metadata"] = Json::parse(R"({"accelerator": "GPU", "colab": {"gpuType": "T4"},
            "kernelspec": {"name": "python3", "display_name": "Python 3"}, "language_info": {"name": "python"}})");
        Json& cells = notebook["cells"];
        cells.push_back(text_cell(notebook_introduction));
        cells.push_back(setup_cell(wheel_url));
        for (const Json& cell : cells_) cells.push_back(cell);
        constexpr int indent = 1;
        return notebook.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
    }

private:
    void add_file(const fs::path& file, const std::string& text) {
        const std::string path = (unpacked_handout / file.lexically_relative(handout_.root)).string();
        own_files_.push_back(path);
        const std::string argument = contains(path, " ") ? '"' + path + '"' : path;
        cells_.push_back(code_cell(fmt::format("%%writefile {}\n{}", argument, text)));
    }

    [[nodiscard]] Json setup_cell(const std::string& wheel_url) const {
        ZipEntries files;
        pack_folder(files, handout_.root, unpacked_handout);
        // JSON's strings and lists are Python's too.
        Json cell = code_cell(fmt::format("{}\n\nset_up({}, {}, \"{}\")", platform_script("colab_setup.py"),
                                          Json(wheel_url).dump(), Json(own_files_).dump(), base64_of(zip_of(files))));
        cell["metadata"] = Json::parse(R"({"cellView": "form", "jupyter": {"source_hidden": true}})");
        return cell;
    }

    const Course& handout_;
    std::vector<Json> cells_;
    std::vector<std::string> own_files_;
};

}  // namespace

std::string colab_notebook(const Course& handout, const std::vector<std::string>& names, const std::string& wheel_url) {
    NotebookWriter writer(handout);
    for (const std::string& name : names) writer.add_statement_of_lab(Lab::open(handout, name));
    for (const std::string& part : assignments_in(handout, names)) writer.add_part(part);
    std::string text = writer.text(wheel_url);
    // The other half is for what students write, and what their cells print.
    constexpr std::uintmax_t most_bytes = most_notebook_bytes / 2;
    if (text.size() <= most_bytes) return text;
    throw InputError(
        fmt::format("with its public cases and figures the notebook would pass {} MB, too large to be handed in; make "
                    "those smaller",
                    most_bytes / mebibyte));
}

}  // namespace kgrade
