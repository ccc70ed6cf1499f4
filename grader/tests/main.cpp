#define DOCTEST_CONFIG_IMPLEMENT
#include <dlfcn.h>
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

int main(int argc, char** argv) {
    const char* device = std::getenv("KGRADE_TEST_DEVICE");
    if (device != nullptr && std::string_view(device) == "gpu" && dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
        std::puts("skipped: there is no NVIDIA driver");
        return 77;  // Meson's status for a skipped test.
    }
    return doctest::Context(argc, argv).run();
}
