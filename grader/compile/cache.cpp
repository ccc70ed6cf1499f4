#include "compile/cache.hpp"

#include "system/installation.hpp"

namespace kgrade {

fs::path cached_folder(const std::string& kind, const std::string& key,
                       const std::function<void(const fs::path&)>& fill) {
    fs::path folder = cache_folder() / kind / key;
    if (fs::exists(folder / "ready")) return folder;
    const Descriptor lock = lock_file(folder.string() + ".lock");
    // Another process may have filled it while this one waited.
    if (fs::exists(folder / "ready")) return folder;
    fs::remove_all(folder);
    fs::create_directories(folder);
    fill(folder);
    write_file(folder / "ready", "");
    return folder;
}

}  // namespace kgrade
