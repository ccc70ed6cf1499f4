#include "problem/problem_files.hpp"

#include "system/digest.hpp"
#include "system/files.hpp"

namespace kgrade {

fs::path generator_file(const Course& course, const std::string& name) {
    return course.oracle_file(name).replace_filename("generator.cpp");
}

fs::path checker_file(const Course& course, const std::string& name) {
    return course.oracle_file(name).replace_filename("checker.cpp");
}

std::vector<fs::path> problem_files(const Course& course, const std::string& name) {
    std::vector<fs::path> files{course.oracle_file(name), generator_file(course, name), checker_file(course, name)};
    std::erase_if(files, [](const fs::path& file) { return !fs::exists(file); });
    return files;
}

std::string digest_of_problem_files(const Course& course, const std::string& name) {
    const fs::path oracle = course.oracle_file(name);
    std::string digest = digest_of({fs::exists(oracle) ? read_file(oracle) : std::string()}).hex();
    for (const fs::path& file : problem_files(course, name)) {
        if (file != oracle) digest = digest_of({digest, file.filename().string(), read_file(file)}).hex();
    }
    return digest;
}

}  // namespace kgrade
