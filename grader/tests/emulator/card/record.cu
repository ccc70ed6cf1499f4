// Runs every form on a card of compute capability 9.0 or later, and prints the record that the tests compare with:
//   nvcc -std=c++20 record.cu forms.cpp -lcuda -o record && ./record forms.txt > h100.txt
// A second argument names a file that receives every result, for finding the input on which a digest differs.
#include <cuda.h>

#include <fstream>
#include <iostream>
#include <stdexcept>

#include "forms.hpp"

namespace {

void check(CUresult result, const std::string& doing) {
    const char* name = "an unknown error";
    if (result == CUDA_SUCCESS) return;
    cuGetErrorName(result, &name);
    throw std::runtime_error(doing + ": " + name);
}

std::vector<std::uint64_t> run(const kgrade::Form& form, CUdeviceptr inputs, CUdeviceptr results) {
    const std::vector<std::uint64_t> values = kgrade::form_inputs(form);
    std::vector<std::uint64_t> answers(kgrade::form_threads);
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    void* arguments[] = {&inputs, &results};
    check(cuModuleLoadData(&module, kgrade::form_ptx(form).c_str()), form.code);
    check(cuModuleGetFunction(&kernel, module, "form"), form.code);
    check(cuMemcpyHtoD(inputs, values.data(), 8 * values.size()), form.code);
    check(cuLaunchKernel(kernel, 1, 1, 1, kgrade::form_threads, 1, 1, 0, nullptr, arguments, nullptr), form.code);
    check(cuMemcpyDtoH(answers.data(), results, 8 * answers.size()), form.code);
    check(cuModuleUnload(module), form.code);
    return answers;
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 2) throw std::runtime_error("usage: record forms.txt [ALL_RESULTS]");
    CUcontext context = nullptr;
    CUdeviceptr inputs = 0, results = 0;
    char card[100] = "";
    check(cuInit(0), "starting CUDA");
    check(cuDeviceGetName(card, sizeof card, 0), "naming the card");
    check(cuDevicePrimaryCtxRetain(&context, 0), "opening the card");
    check(cuCtxSetCurrent(context), "opening the card");
    check(cuMemAlloc(&inputs, 24 * kgrade::form_threads), "allocating");
    check(cuMemAlloc(&results, 8 * kgrade::form_threads), "allocating");
    std::ofstream all(argc > 2 ? argv[2] : "/dev/null", std::ios::binary);
    std::cout << "format 1, " << card << '\n' << std::hex;
    for (const kgrade::Form& form : kgrade::read_forms(argv[1])) {
        const std::vector<std::uint64_t> answers = run(form, inputs, results);
        all.write(reinterpret_cast<const char*>(answers.data()), static_cast<std::streamsize>(8 * answers.size()));
        std::cout << kgrade::form_key(form);
        for (const std::uint64_t value : kgrade::form_summary(form, answers)) std::cout << ' ' << value;
        std::cout << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
