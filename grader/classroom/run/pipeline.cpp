#include "classroom/run/pipeline.hpp"

#include <malloc.h>

#include <atomic>
#include <ctime>
#include <future>
#include <memory>
#include <optional>
#include <utility>

#include "analysis/explain.hpp"
#include "analysis/speed_outlook.hpp"
#include "classroom/run/device_code.hpp"
#include "execution/grading_card.hpp"
#include "report/words.hpp"
#include "system/error.hpp"
#include "system/progress.hpp"
#include "system/threads.hpp"
#include "system/units.hpp"

namespace kgrade {
namespace {

/// They take turns, so that the card has work while one submission is explained, and others run long host code.
constexpr std::size_t threads_per_card = 4;

/// Left to itself, malloc keeps as much for each thread as that has ever needed, and a trace needs tens of megabytes.
void give_large_blocks_back() {
    constexpr int large_block_bytes = 2 * mebibyte;
    mallopt(M_MMAP_THRESHOLD, large_block_bytes);
    mallopt(M_TRIM_THRESHOLD, 2 * large_block_bytes);
}

/// Builders pass work to the cards, and the cards to one writer, so that no card waits for the disk.
class Pipeline {
public:
    Pipeline(SubmissionJudge& judge, const ResultFolder& folder, const PipelineOrder& order)
        : judge_(judge),
          outlook_(judge, card_to_estimate_for(judge.course())),
          folder_(folder),
          order_(order),
          cards_(judge.hardware().cards.size()),
          for_cards_(order.jobs + cards_),
          for_writer_(order.jobs + cards_),
          progress_(order.students.size()),
          builders_left_(order.jobs),
          builders_and_cards_left_(order.jobs + threads_per_card * cards_) {
        for (const fs::path& file : order.course_solutions)
            known_code_.emplace_back(std::async(std::launch::deferred, [&] { return device_code_of(judge, file); }));
    }

    CardTroubles run() {
        ThreadGroup threads([this] { stop(); });
        for (std::size_t job = 0; job < order_.jobs; ++job) threads.start([this] { build_and_emulate(); });
        for (std::size_t thread = 0; thread < threads_per_card * cards_; ++thread) {
            threads.start([this, thread] { time_on(thread % cards_); });
        }
        threads.start([this] { write_records(); });
        threads.join();
        return troubles_;
    }

private:
    struct Work {
        const Student* student = nullptr;
        RunRecord record;
        Examination examination;
        Stories stories;
        std::shared_ptr<TemporaryFolder> build_folder;  ///< Held so that the writer is the one to remove it.
    };

    void stop() {
        stopped_ = true;
        for_cards_.close();
        for_writer_.close();
    }

    void build_and_emulate() {
        for (std::size_t place = next_solution_++; place < known_code_.size() && !stopped_; place = next_solution_++)
            known_code_[place].get();
        while (!stopped_) {
            const std::size_t place = next_student_++;
            if (place >= order_.students.size()) break;
            throw_if_interrupted();
            Work work = begin(*order_.students[place]);
            if (cards_ == 0) {
                finish(std::move(work), /*card=*/0);
            } else {
                for_cards_.put(std::move(work));
            }
        }
        count_down(builders_left_, for_cards_);
        count_down(builders_and_cards_left_, for_writer_);
    }

    void time_on(std::size_t card) {
        while (!stopped_) {
            std::optional<Work> work = for_cards_.take();
            if (!work) break;
            finish(std::move(*work), card);
        }
        count_down(builders_and_cards_left_, for_writer_);
    }

    void write_records() {
        while (std::optional<Work> work = for_writer_.take()) {
            work->record.same_as = solution_with(work->record.device_code);
            folder_.add(work->student->id, judge_.assignment().name, work->record);
            progress_.advance();
            count_card_troubles(work->record.result);
        }
    }

    /// Empty if none of the course's solutions has that code.
    [[nodiscard]] std::string solution_with(const std::string& device_code) const {
        std::string name;
        for (std::size_t place = 0; place < known_code_.size() && !device_code.empty(); ++place) {
            if (known_code_[place].get() == device_code)
                name = order_.course_solutions[place].lexically_relative(judge_.course().root).string();
        }
        return name;
    }

    void count_card_troubles(const Result& result) {
        for (const Notice& notice : result.notices) {
            if (notice.reason == Notice::Reason::card_passed_over || notice.reason == Notice::Reason::smaller_shape)
                ++troubles_[words_for(notice)];
        }
    }

    [[nodiscard]] Work begin(const Student& student) const {
        Work work{.student = &student,
                  .record = order_.blank_record,
                  .examination = judge_.begin(folder_.source_of(student, judge_.assignment().name))};
        const auto& program = work.examination.program;
        if (!program) return work;
        // Told here, so that no card waits for the emulator.
        work.stories = tell_stories(judge_.problem(), work.examination.outcomes, work.examination.rerun.get(),
                                    {.whole_case = true});
        work.build_folder = program->folder;
        work.record.device_code = device_code_digest(program->ptx);
        return work;
    }

    void finish(Work work, std::size_t card) {
        const Submission submission = work.examination.submission;
        const Judgement judgement = judge_.finish(std::exchange(work.examination, {}), card);
        work.record.result = explain(judge_.problem(), judgement, work.stories);
        outlook_.add_to(work.record.result, submission, judgement.outcomes);
        work.record.time = std::time(nullptr);
        // The signal that stops a job also reaches the submission, which must not be charged with a crash.
        throw_if_interrupted();
        for_writer_.put(std::move(work));
    }

    /// The last of those who fill a queue closes it.
    static void count_down(std::atomic<std::size_t>& fillers, BoundedQueue<Work>& queue) {
        const std::size_t left = --fillers;
        if (left == 0) queue.close();
    }

    const SubmissionJudge& judge_;
    SpeedOutlook outlook_;
    const ResultFolder& folder_;
    const PipelineOrder& order_;
    std::size_t cards_;
    BoundedQueue<Work> for_cards_;
    BoundedQueue<Work> for_writer_;
    Progress progress_;
    CardTroubles troubles_;  ///< The writer's alone.
    std::atomic<std::size_t> next_student_ = 0;
    std::atomic<std::size_t> builders_left_;
    std::atomic<std::size_t> builders_and_cards_left_;
    std::atomic<bool> stopped_ = false;

    /// Of each of the course's solutions. Each is made by the first thread that asks for it.
    std::vector<std::shared_future<std::string>> known_code_;
    std::atomic<std::size_t> next_solution_ = 0;
};

}  // namespace

CardTroubles run_pipeline(SubmissionJudge& judge, const ResultFolder& folder, const PipelineOrder& order) {
    give_large_blocks_back();
    return Pipeline(judge, folder, order).run();
}

}  // namespace kgrade
