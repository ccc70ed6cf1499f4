#include "classroom/export/zip.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <ctime>
#include <memory>

#include "classroom/intake/utf8_locale.hpp"
#include "system/error.hpp"

namespace kgrade {

std::string zip_of(const ZipEntries& entries) {
    const Utf8Locale locale;
    std::string bytes;
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
    const auto require = [&](la_ssize_t status) {
        if (status >= 0) return;
        const char* why = archive_error_string(writer.get());
        throw MachineError(std::string("cannot write the zip: ") + (why == nullptr ? "no reason given" : why));
    };
    const auto append = [](archive*, void* to, const void* data, std::size_t size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
        return static_cast<la_ssize_t>(size);
    };
    require(archive_write_set_format_zip(writer.get()));
    require(archive_write_set_bytes_in_last_block(writer.get(), 1));
    require(archive_write_open(writer.get(), &bytes, nullptr, append, nullptr));
    for (const auto& [path, content] : entries) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
        archive_entry_set_pathname(entry.get(), path.c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
        archive_entry_set_mtime(entry.get(), std::time(nullptr), 0);
        require(archive_write_header(writer.get(), entry.get()));
        require(archive_write_data(writer.get(), content.data(), content.size()));
    }
    require(archive_write_close(writer.get()));
    return bytes;
}

}  // namespace kgrade
