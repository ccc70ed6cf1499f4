#include "platforms/packing.hpp"

#include <set>

#include "classroom/intake/file_names.hpp"
#include "system/installation.hpp"

namespace kgrade {

void pack_folder(ZipEntries& entries, const fs::path& folder, const fs::path& prefix,
                 const std::function<bool(const fs::path&)>& leaves_out) {
    if (!fs::exists(folder)) return;
    const std::set<fs::path> sorted(fs::directory_iterator(folder), {});
    for (const fs::path& path : sorted) {
        if (is_litter(path.filename().string()) || (leaves_out && leaves_out(path))) continue;
        if (fs::is_directory(path)) {
            pack_folder(entries, path, prefix / path.filename(), leaves_out);
        } else if (fs::is_regular_file(path)) {
            entries.emplace_back((prefix / path.filename()).string(), read_file(path));
        }
    }
}

std::string platform_script(const std::string& name) {
    return read_file(data_folder() / "grader/platforms/scripts" / name);
}

}  // namespace kgrade
