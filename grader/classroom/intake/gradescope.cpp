#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "classroom/intake/layout.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"

namespace kgrade {
namespace {

/// The keys are Ruby's symbols, with a colon in front.
YAML::Node field(const YAML::Node& node, const std::string& key) {
    if (!node.IsMap()) return {};
    return node[":" + key] ? node[":" + key] : node[key] ? node[key] : YAML::Node();
}

std::string text_of(const YAML::Node& node, const std::string& key) {
    const YAML::Node value = field(node, key);
    return value.IsScalar() ? printable(value.Scalar()) : std::string();
}

}  // namespace

std::multimap<std::string, Student> gradescope_submitters(const fs::path& metadata) {
    std::multimap<std::string, Student> submitters;
    try {
        // Real exports have document markers between submissions.
        for (const YAML::Node& document : YAML::LoadAll(decode_text(read_file(metadata)))) {
            if (!document.IsMap()) continue;
            for (const auto& submission : document) {
                const std::string folder = submission.first.Scalar();
                const YAML::Node people = field(submission.second, "submitters");
                if (!people.IsSequence()) continue;
                for (const YAML::Node& person : people) {
                    Student student{text_of(person, "sid"), text_of(person, "name")};
                    const std::string email = text_of(person, "email");
                    if (!email.empty()) student.aliases = {email};
                    if (student.id.empty()) student.id = email.empty() ? folder : email;
                    if (people.size() > 1) student.group = folder;
                    student.submitted = text_of(submission.second, "created_at");
                    student.system = "gradescope";
                    submitters.emplace(folder, std::move(student));
                }
            }
        }
    } catch (const YAML::Exception& error) {
        throw InputError(fmt::format("cannot read the export's {}: {}", gradescope_metadata, error.what()));
    }
    return submitters;
}

}  // namespace kgrade
