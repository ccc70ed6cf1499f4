#pragma once

#include <clocale>

namespace kgrade {

/// For this thread, while it lives. libarchive takes names in the locale's encoding, and drops those that do not fit
/// it.
class Utf8Locale {
public:
    Utf8Locale() : ours_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(ours_)) {}
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() {
        uselocale(before_);
        if (ours_ != nullptr) freelocale(ours_);
    }

private:
    locale_t ours_;
    locale_t before_;
};

}  // namespace kgrade
