#include "classroom/export/zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <ctime>
#include <memory>

#include "classroom/intake/utf8_locale.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

constexpr int zipped_file_mode = 0644;
constexpr int zipped_program_mode = 0755;

void require_written(archive* writer, la_ssize_t status) {
    if (status >= 0) return;
    const char* why = archive_error_string(writer);
    if (why == nullptr) why = "no reason given";
    throw MachineError(std::string("cannot write the zip: ") + why);
}

la_ssize_t append_to_string(archive* /*writer*/, void* string, const void* data, std::size_t size) {
    static_cast<std::string*>(string)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
}

void add_to_zip(archive* writer, const std::string& path, const std::string& content, int mode) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | mode);
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
    archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
    require_written(writer, archive_write_header(writer, entry.get()));
    require_written(writer, archive_write_data(writer, content.data(), content.size()));
}

}  // namespace

std::string zip_of(const ZipEntries& entries, const std::set<std::string>& programs) {
    const Utf8Locale locale;
    std::string bytes;
    const std::unique_ptr<archive, int (*)(archive*)> owner(archive_write_new(), archive_write_free);
    archive* writer = owner.get();
    require_written(writer, archive_write_set_format_zip(writer));
    // Otherwise the end is padded to a tape's block.
    require_written(writer, archive_write_set_bytes_in_last_block(writer, 1));
    require_written(writer, archive_write_open(writer, &bytes, nullptr, append_to_string, nullptr));
    for (const auto& [path, content] : entries)
        add_to_zip(writer, path, content, programs.contains(path) ? zipped_program_mode : zipped_file_mode);
    require_written(writer, archive_write_close(writer));
    return bytes;
}

}  // namespace kgrade
