#include "classroom.hpp"
#include "classroom/intake/remembered_rosters.hpp"

namespace kgrade::testing {
namespace {

/// Ana has passed.
struct StoredClass : Classroom {
    StoredClass() {
        write("in", {{"ana.cu", right_add()}});
        take("in");
        folder().add("ana", "add", passing("ana"));
        fs::copy_file(*this / "assignments/add/assignment.toml", folder().spec_copy("add"));
    }

    [[nodiscard]] fs::path only_file_in(const std::string& under) const {
        return fs::directory_iterator(*this / "results/store" / under)->path();
    }
};

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE_FIXTURE(StoredClass, "a damaged file of the class is named, and its way out works") {
        std::string damage;
        SUBCASE("empty") {}
        SUBCASE("zeros") { damage.assign(40, '\0'); }
        SUBCASE("other JSON") { damage = "[1]"; }
        for (const std::string name : {"folder.json", "class.json", "card"}) {
            if (name == "card" && damage == "[1]") continue;
            write_file(*this / "results/store" / name, damage);
            const std::string refusal = input_error_of([&] { static_cast<void>(book()); });
            CHECK_CONTAINS(refusal, "store/" + name);
            CHECK_CONTAINS(refusal, "elete it");
            fs::remove(*this / "results/store" / name);
            take("in");
            folder().claim_card("Test Card");
            CHECK(score_of("ana") == "100 of 100");
        }
        write_file(folder().roster_copy(0), damage);
        CHECK_CONTAINS(input_error_of([&] { RememberedRosters(folder(), {}); }), "--replace-roster");
    }

    TEST_CASE_FIXTURE(StoredClass, "a damaged source costs no grade, and the download restores it") {
        const fs::path source = only_file_in("sources");
        SUBCASE("cut short") { write_file(source, "{"); }
        SUBCASE("changed") { edit_file(source, "solve", "salve"); }
        SUBCASE("lost") { fs::remove(source); }
        CHECK(score_of("ana") == "100 of 100");
        CHECK_CONTAINS(attention_to("ana"), source.filename().string());
        CHECK_CONTAINS(attention_to("ana"), "again, which restores it");
        take("in");
        CHECK(attention_to("ana").empty());
    }

    TEST_CASE_FIXTURE(StoredClass, "a damaged record is no zero") {
        const fs::path record = only_file_in("results/ana");
        write_file(record, read_file(record).substr(0, 100));
        CHECK(score_of("ana") == "no grade");
        CHECK_CONTAINS(attention_to("ana"), record.filename().string());
        CHECK_CONTAINS(attention_to("ana"), "Delete it");
    }

    TEST_CASE_FIXTURE(StoredClass, "a course that has moved is found, or staff are told that it is not") {
        const TemporaryFolder elsewhere;
        const fs::path moved = elsewhere.path() / "autumn";
        fs::copy(course().root, moved, fs::copy_options::recursive);
        fs::remove_all(*this / "assignments");
        edit_file(moved / "assignments/add/assignment.toml", "correctness = 70", "correctness = 20");
        const Gradebook within(ResultFolder::open(moved / "results"), {});
        CHECK(within.full_score() == 50);
        CHECK(within.notices().empty());

        const Gradebook left_behind(ResultFolder::open(*this / "results"), {});
        CHECK(left_behind.full_score() == 100);
        CHECK_CONTAINS(join(left_behind.notices(), "\n"), "--course");
    }

    TEST_CASE_FIXTURE(StoredClass, "staff are told when another course has taken the place of the class's") {
        fs::remove(course().secret_file());
        static_cast<void>(course().secret());
        CHECK_CONTAINS(join(Gradebook(ResultFolder::open(*this / "results"), {}).notices(), "\n"), "another secret");
    }

    TEST_CASE_FIXTURE(StoredClass, "reports need no access to the secret") {
        // A link to itself cannot be read even by root.
        const fs::path secret = course().secret_file();
        fs::remove(secret);
        fs::create_symlink(secret, secret);
        CHECK(Gradebook(ResultFolder::open(*this / "results"), {}).notices().empty());
        CHECK(fs::is_symlink(secret));
    }

    TEST_CASE("a result folder refuses another secret, assignment or card") {
        const Classroom room;
        const Classroom colleague;
        room.folder().claim_card("A100");
        CHECK_CONTAINS(input_error_of([&] { ResultFolder::open_for(room / "results", colleague.course(), "add"); }),
                       "another course secret");
        CHECK_CONTAINS(input_error_of([&] { ResultFolder::open_for(room / "results", room.course(), "gemv"); }),
                       "results of add");
        CHECK_CONTAINS(input_error_of([&] { room.folder().claim_card("H100"); }), "timed on the A100");
        CHECK_FALSE(contains(read_file(room / "results/store/folder.json"), room.course().secret().substr(0, 12)));
        fs::copy_file(room / "course.secret", colleague / "course.secret", fs::copy_options::overwrite_existing);
        CHECK(ResultFolder::open_for(room / "results", colleague.course(), "add").card() == "A100");
        room.write("site", {{"index.html", "mine"}});
        CHECK_CONTAINS(input_error_of([&] { ResultFolder::open_for(room / "site", room.course(), "add"); }),
                       "did not write");
    }
}

}  // namespace kgrade::testing
