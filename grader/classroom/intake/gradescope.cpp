#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "classroom/intake/file_names.hpp"
#include "classroom/intake/upload_names.hpp"
#include "system/encoding.hpp"
#include "system/error.hpp"
#include "system/unicode.hpp"

namespace kgrade {
namespace {

/// The keys are Ruby's symbols, with a colon in front.
YAML::Node ruby_field(const YAML::Node& node, const std::string& key) {
    if (!node.IsMap()) return {};
    if (node[":" + key]) return node[":" + key];
    if (node[key]) return node[key];
    return {};
}

std::string ruby_text(const YAML::Node& node, const std::string& key) {
    const YAML::Node value = ruby_field(node, key);
    if (!value.IsScalar()) return {};
    return printable(value.Scalar());
}

Student submitter_from(const YAML::Node& person, const std::string& folder) {
    Student student{
        .id = ruby_text(person, "sid"), .name = ruby_text(person, "name"), .system = CourseSystem::gradescope};
    const std::string email = ruby_text(person, "email");
    if (!email.empty()) student.aliases = {email};
    if (student.id.empty()) student.id = email;
    if (student.id.empty()) student.id = folder;
    return student;
}

void add_submitters(GradescopeSubmitters& submitters, const std::string& folder, const YAML::Node& submission) {
    const YAML::Node people = ruby_field(submission, "submitters");
    if (!people.IsSequence()) return;
    for (const YAML::Node& person : people) {
        Student student = submitter_from(person, folder);
        if (people.size() > 1) student.group = folder;
        student.submitted = ruby_text(submission, "created_at");
        submitters[folder].push_back(std::move(student));
    }
}

}  // namespace

GradescopeSubmitters gradescope_submitters(const fs::path& metadata) {
    GradescopeSubmitters submitters;
    try {
        // Real exports have document markers between submissions.
        for (const YAML::Node& document : YAML::LoadAll(decode_text(read_file(metadata), gradescope_metadata))) {
            if (!document.IsMap()) continue;
            for (const auto& submission : document)
                add_submitters(submitters, submission.first.Scalar(), submission.second);
        }
    } catch (const YAML::Exception& error) {
        throw InputError(fmt::format("cannot read the export's {}: {}", gradescope_metadata, error.what()));
    }
    return submitters;
}

}  // namespace kgrade
