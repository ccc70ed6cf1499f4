// The threads that feed cards, with a fake machine behind each card.
#include "classroom/run/pipeline.hpp"

#include <map>
#include <mutex>
#include <thread>

#include "../judge/fake_course.hpp"
#include "system/error.hpp"
#include "system/parallel.hpp"

namespace kgrade::testing {
namespace {

/// Each card has a FakeMachine of its own, since one serves one thread at a time.
class TwoCards final : public Machine {
public:
    TwoCards() {
        for (const char* uuid : {"first", "second"}) by_uuid.try_emplace(uuid);
    }

    std::unique_ptr<WorkerSession> start_worker(const SessionSetup& setup) override {
        return by_uuid.at(setup.card.value().uuid).start_worker(setup);
    }
    /// Waits for the card, as the real lock does.
    Descriptor reserve(const Card& card) override {
        const std::lock_guard lock(queue);
        FakeMachine& machine = by_uuid.at(card.uuid);
        while (machine.card_reserved()) std::this_thread::yield();
        return machine.reserve(card);
    }
    void sleep(std::chrono::milliseconds /*duration*/) override {}

    std::map<std::string, FakeMachine> by_uuid;
    std::mutex queue;
};

/// More students than the queues hold. The last one's source does not build.
struct ClassOnTwoCards {
    ClassOnTwoCards() {
        constexpr int class_size = 12;
        for (int number = 1; number <= class_size; ++number) {
            const std::string id = std::to_string(number);
            const std::string text = number == class_size ? "#error" : "// " + id;
            const std::string source = folder.keep(Submission::from_text(id + ".cu", text));
            students.push_back({.id = id, .parts = {{"sum", {.file = id + ".cu", .source = source}}}});
        }
        for (const Student& student : students) order.students.push_back(&student);
    }

    CardTroubles run() {
        std::vector<Card> cards(2, fake.cards.front());
        cards.back().uuid = "second";
        SubmissionJudge judge(JudgeParts{
            .course = fake.course,
            .problem = fake.judge().problem(),
            .hardware = {.cards = cards},
            .builder = std::make_shared<FakeBuilder>(),
            .workers = std::make_shared<WorkerPool>(machine),
            .notices = notices,
        });
        // So only the cards' threads reach the machine.
        RunPolicy policy = grade_policy;
        policy.emulates_before_card = false;
        judge.set_trials(judge.problem().public_trials(), policy);
        return run_pipeline(judge, folder, order);
    }

    FakeCourse fake;
    std::shared_ptr<TwoCards> machine = std::make_shared<TwoCards>();
    ResultFolder folder = ResultFolder::open_for(fake.course.root / "results", fake.course, "sum");
    std::vector<Notice> notices;
    std::vector<Student> students;
    PipelineOrder order{.blank_record = {.run = "this"}, .jobs = 2};
};

}  // namespace

TEST_SUITE("class records") {
    TEST_CASE_FIXTURE(ClassOnTwoCards, "cards time each student once, and each keeps its worker") {
        for (auto& [uuid, card] : machine->by_uuid) card.submission = taking({2});
        CHECK(run().empty());
        for (const Student* student : order.students) {
            const std::vector<RunRecord> records = folder.history(student->id, "sum").records;
            REQUIRE(records.size() == 1);
            CHECK(records[0].run == "this");
            CHECK(records[0].result.source_digest == student->work_on("sum").source);
            const bool builds = student != order.students.back();
            CHECK(records[0].result.score == (builds ? 80 : 0));
        }
        for (const auto& [uuid, card] : machine->by_uuid) {
            CHECK(card.card_workers_started <= 1);
            CHECK(card.card_workers_alive == 0);
        }
    }

    TEST_CASE_FIXTURE(ClassOnTwoCards, "cards that fail leave students not graded, and stop nobody") {
        for (auto& [uuid, card] : machine->by_uuid)
            card.submission = [](const FakeCall&, FakeReply&) { throw MachineError("the card has gone"); };
        order.students.pop_back();
        run();
        for (const Student* student : order.students)
            CHECK(folder.history(student->id, "sum").records.at(0).result.verdict == Verdict::not_graded);
    }

    TEST_CASE_FIXTURE(ClassOnTwoCards, "staff hear once of a card that was passed over") {
        notices = {{.reason = Notice::Reason::card_passed_over, .text = "no context"},
                   {.reason = Notice::Reason::no_landlock}};
        order.students.resize(2);
        CHECK(run() == CardTroubles{{"This ran on the emulator: no context.", 2}});
    }

    TEST_CASE_FIXTURE(ClassOnTwoCards, "a builder or a writer that fails ends every thread") {
        SUBCASE("a source is lost") { students.at(5).parts.at("sum").source = "lost"; }
        SUBCASE("nothing can be stored") { write_file(folder.root() / "store/results", "not a folder"); }
        CHECK_THROWS(run());
    }

    TEST_CASE_FIXTURE(ClassOnTwoCards, "many threads read previewed records, and each gets its own student's") {
        for (const Student& student : students) folder.add(student.id, "sum", {.run = student.id});
        constexpr int rounds = 300;
        for (int round = 0; round < rounds; ++round) {
            std::vector<std::string> previewed;
            previewed.reserve(students.size());
            for (const Student& student : students)
                previewed.push_back(folder.preview_history(student.id, "sum").records.at(0).run);
            std::vector<std::string> read(students.size());
            const auto read_one = [&](std::size_t at) {
                read[at] = folder.history(students[at].id, "sum").records.at(0).run;
            };
            run_in_parallel({.count = read.size(), .work = read_one, .threads = read.size()});
            REQUIRE(read == previewed);
        }
    }

    TEST_CASE_FIXTURE(ClassOnTwoCards, "a reference that does not build stops the class before anyone has a record") {
        write_file(fake.course.reference_file("sum"), "#error");
        CHECK_THROWS_AS(run(), InputError);
        for (const Student* student : order.students) CHECK(folder.history(student->id, "sum").records.empty());
    }
}

}  // namespace kgrade::testing
