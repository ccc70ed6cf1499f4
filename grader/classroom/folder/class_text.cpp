#include "classroom/folder/class_text.hpp"

#include <optional>

namespace kgrade {

TextFile class_text(const std::string& bytes, const std::string& name, const Encoding& stated) {
    TextFile as_it_stands(bytes, name);
    const bool readable = !as_it_stands.notice();
    if (readable) return as_it_stands;
    return {bytes, name, stated};
}

TextFile read_class_text(const fs::path& file, const Encoding& stated) {
    return class_text(read_file(file), file.string(), stated);
}

std::string encoding_hint(const TextFile& file) {
    const std::optional<std::string> notice = file.notice();
    if (!notice) return {};
    return "\n" + *notice;
}

}  // namespace kgrade
