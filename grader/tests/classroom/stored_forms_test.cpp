#include "classroom/folder/stored_forms.hpp"

#include "classroom.hpp"

namespace kgrade::testing {
namespace {

/// It has each of format 1's words for a state and for a file.
constexpr const char* format1_class = R"({"format":1,"course":"/course","source":"/in","students":[
  {"id":"a","handed":"graded","question":"","system":"canvas","files":[
    {"path":"a/kernel.cu","fate":"graded"},{"path":"a/tile.h","fate":"included"},{"path":"a/old.cu","fate":"not used"},
    {"path":"a/more.zip","fate":"refused: it is empty"}]},
  {"id":"b","handed":"untouched stub","question":"","system":"","files":[{"path":"b.cu","fate":"untouched stub"}]},
  {"id":"c","handed":"missing","question":"","system":"","files":[]},
  {"id":"d","handed":"needs a decision","question":"2 files could be the solution","system":"moodle",
   "files":[{"path":"d/1.cu","fate":"needs a decision"}]}],
  "strays":[{"path":"x.pdf","fate":"not CUDA source"},{"path":"y.cu","fate":"an earlier attempt"},
    {"path":"z.h","fate":"a header for any file beside it that includes it"}]})";

std::string uses_of(const std::vector<FileFate>& files) {
    std::vector<std::string> names;
    names.reserve(files.size());
    for (const FileFate& file : files) names.emplace_back(name_of(file.use));
    return join(names, " ");
}

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE("a class list of format 1 loses nothing, also when it is stored again") {
        ClassList list = from_stored(format1_class, ClassList{.lab = "add"});
        SUBCASE("as read") {}
        SUBCASE("stored again") { list = from_stored(to_stored(list), ClassList{.lab = "add"}); }
        CHECK(list.at("a").work_on("add").state == SubmissionState::submitted);
        CHECK(list.at("b").work_on("add").state == SubmissionState::stub);
        CHECK(list.at("c").work_on("add").state == SubmissionState::missing);
        CHECK(list.at("d").work_on("add").state == SubmissionState::undecided);
        CHECK(list.at("a").system == CourseSystem::canvas);
        CHECK(list.at("b").system == CourseSystem::none);
        CHECK(uses_of(list.at("a").files) == "solution included unused refused");
        CHECK(list.at("a").work_on("add").path == "a/kernel.cu");
        CHECK(uses_of(list.at("b").files) == "stub");
        CHECK(uses_of(list.at("d").files) == "candidate");
        CHECK(uses_of(list.strays) == "not_source earlier_attempt shared_header");
        CHECK(words_for(list.at("a").files.back()) == "refused: it is empty");
        CHECK(words_for(list.at("d").work_on("add").open_question.value()) == "2 files could be the solution");
    }

    TEST_CASE("an unknown state or a later format is refused") {
        const auto refusal = [](const std::string& from, const std::string& to) {
            return input_error_of([&] { from_stored<ClassList>(replace_all(format1_class, from, to)); });
        };
        CHECK_CONTAINS(refusal("\"missing\"", "\"absent\""), "'absent'");
        CHECK_CONTAINS(refusal("\"format\":1", "\"format\":4"), "update kgrade");
    }

    TEST_CASE("bytes that are not UTF-8 are stored as they are") {
        const ClassList list{.students = {{.id = "1", .name = "Zo\xEB", .aliases = {"zo\xEB"}}}};
        const Student student = from_stored<ClassList>(to_stored(list)).students.at(0);
        CHECK(student.name == "Zo\xEB");
        CHECK(student.aliases.at(0) == "zo\xEB");

        const Submission source{.text = "// \xB1\xED\n", .headers = {{"\xB1\xED.h", "// \x95\\\n"}}};
        CHECK(from_stored<Submission>(to_stored(source)).digest() == source.digest());
    }
}

}  // namespace kgrade::testing
