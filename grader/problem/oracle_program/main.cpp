// The process round an instructor's oracle, generator or checker. It answers kgrade's requests until the socket closes.
// It is compiled on the user's machine, and linked with each of them.
//
// It turns slips into messages, and is no defence against malice.
#include <sys/resource.h>

#include <cstdio>
#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "problem/oracle_program/held_array.hpp"
#include "problem/oracle_program/link.hpp"
#include "problem/oracle_program/prelude.hpp"
#include "problem/oracle_program/watch.hpp"

namespace kgrade::oracle_program {
namespace {

/// Staff's globals are made before `main`. This holds that work to the first request's limits.
struct GlobalsWatch {
    Request request = next_request();
    std::deque<HeldArray> no_arrays;
    Watch watch{request, no_arrays};
};

constinit std::optional<GlobalsWatch> globals_watch;

/// 101 is the earliest place that a program may ask for.
[[gnu::constructor(101)]] void prepare_process() {
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);  // What it prints just before a crash is not lost.
    Watch::install();
    globals_watch.emplace();
}

/// One request, from its arrival to its answer.
class Service {
public:
    Service() {
        receive_bytes(&request_, sizeof request_);
        for (int place = 0; place < request_.sources; ++place) {
            sources_.push_back(&arrays_.emplace_back(place, request_.task == Task::range));
        }
        indices_.resize(request_.index_count);
        receive_bytes(indices_.data(), indices_.size() * sizeof(long));
        pattern_.resize(request_.pattern_bytes);
        receive_bytes(pattern_.data(), pattern_.size());
        changes_.resize(request_.change_count);
        receive_bytes(changes_.data(), changes_.size() * sizeof(Change));
        current = this;
    }
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    ~Service() { current = nullptr; }

    void serve() {
        if (!changes_.empty()) return serve_changes();
        switch (request_.task) {
            case Task::describe: return answer({kgrade_is_one_pass ? "1" : "0"});
            case Task::range: return indices_.empty() ? serve_whole_range() : serve_chosen_elements();
            case Task::one_pass: run_once(); return answer({bytes_of(*arrays_.at(request_.output).memory())});
            case Task::generate: run_once(); return answer(changed_arrays());
            case Task::check: run_once(); return answer({objection_});
        }
    }

    void object(const char* message) { objection_ = message; }

    unsigned long long random_bits() {
        if (draws_ % 2 == 0) random_group_ = philox(request_.random_key, draws_ / 2, request_.random_stream);
        return two_words_of(random_group_, static_cast<int>(draws_++ % 2));
    }

    static inline Service* current = nullptr;

private:
    static std::string_view bytes_of(const FencedMemory& memory) { return {memory.data(), memory.bytes()}; }

    void run(void* result = nullptr, long first = 0, long last = 0) const {
        kgrade_run({sources_.data(), request_.output, request_.real_bytes, result, first, last, pattern_.c_str()});
    }

    void run_once() {
        const Watch watch(request_, arrays_);
        run();
        seconds_ = watch.seconds();
    }

    /// Returns the seconds that it took. Storing from element `first` on, and not from the start, is the commonest
    /// slip, and it lands in the fence.
    double run_last_elements(std::optional<FencedMemory>& range, std::uint64_t count) {
        const std::uint64_t total = request_.output_count;
        range.emplace(count, total, request_.real_bytes);
        const Watch watch(request_, arrays_, &*range);
        run(range->data(), static_cast<long>(total - count), static_cast<long>(total));
        return watch.seconds();
    }

    void serve_whole_range() {
        std::optional<FencedMemory> range;
        seconds_ = run_last_elements(range, request_.output_count);
        answer({bytes_of(range.value())});
    }

    /// One element of a scan costs about as much as all of them. Ever longer ranges tell whether that is so here, and
    /// are given up as soon as they cost much more. Returns whether the request has been answered.
    bool serve_from_whole_range() {
        constexpr std::size_t fewest_indices = 64;
        constexpr double least_seconds = 2e-3;
        constexpr std::uint64_t growth = 16;
        constexpr double most_slowdown = 8;
        if (indices_.size() < fewest_indices) return false;
        std::optional<FencedMemory> range;
        const double one_element = run_last_elements(range, 1);
        if (one_element < least_seconds) return false;
        for (std::uint64_t count = growth; count < request_.output_count; count *= growth) {
            if (run_last_elements(range, count) > most_slowdown * one_element) return false;
        }
        seconds_ = run_last_elements(range, request_.output_count);
        std::string values;
        for (const long index : indices_) {
            values += bytes_of(range.value()).substr(index * request_.real_bytes, request_.real_bytes);
        }
        answer({values});
        return true;
    }

    void serve_chosen_elements() {
        if (serve_from_whole_range()) return;
        const FencedMemory element(1, request_.output_count, request_.real_bytes);
        std::string values;
        {
            Watch watch(request_, arrays_, &element);
            for (const long index : indices_) {
                std::fill_n(element.data(), element.bytes(), 0);
                run(element.data(), index, index + 1);
                values += bytes_of(element);
                watch.note_finished_call();
            }
            seconds_ = watch.seconds();
        }
        answer({values});
    }

    /// One pass may write any array, so each run starts from a copy of them all.
    void serve_changes() {
        constexpr double most_seconds = 0.25;
        const bool is_one_pass = request_.task == Task::one_pass;
        std::vector<std::string> firsts;
        for (const HeldArray& array : arrays_) firsts.emplace_back(is_one_pass ? bytes_of(*array.memory()) : "");
        const FencedMemory element(1, request_.output_count, sizeof(double));
        std::vector<double> values;
        {
            Watch watch(request_, arrays_, &element);
            const double start = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
            for (const Change& change : changes_) {
                // The processor's clock is slow to read, and never ahead of the other.
                if (watch.seconds() > most_seconds && seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start > most_seconds)
                    break;
                HeldArray& changed = arrays_.at(change.source);
                const std::uint64_t before = changed.change(change.index, change.value);
                if (is_one_pass) run();
                for (const long index : indices_) {
                    values.push_back(is_one_pass ? arrays_.at(request_.output).value_at(index)
                                                 : run_for(index, element));
                }
                changed.restore(change.index, before);
                for (const HeldArray& array : arrays_)
                    firsts[array.place()].copy(static_cast<char*>(array.data), SIZE_MAX);
                watch.note_finished_call();
            }
        }
        answer({{reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)}});
    }

    [[nodiscard]] double run_for(long index, const FencedMemory& element) const {
        double value = 0;
        std::memcpy(element.data(), &value, sizeof value);
        run(element.data(), index, index + 1);
        std::memcpy(&value, element.data(), sizeof value);
        return value;
    }

    std::vector<std::string_view> changed_arrays() {
        std::vector<std::string_view> parcels;
        for (HeldArray& array : arrays_) {
            parcels.push_back(array.is_what_its_recipe_makes() ? std::string_view() : bytes_of(*array.memory()));
        }
        return parcels;
    }

    void answer(const std::vector<std::string_view>& parcels) const {
        std::fflush(stdout);
        const Reply reply{.parcels = static_cast<int>(parcels.size()), .seconds = seconds_};
        send_bytes(&reply, sizeof reply);
        for (const std::string_view parcel : parcels) {
            const std::uint64_t length = parcel.size();
            send_bytes(&length, sizeof length);
            send_bytes(parcel.data(), length);
        }
    }

    Request request_;
    std::deque<HeldArray> arrays_;
    std::vector<kgrade_source*> sources_;
    std::vector<long> indices_;
    std::string pattern_;
    std::vector<Change> changes_;
    std::string objection_;
    double seconds_ = 0;
    std::uint64_t draws_ = 0;
    ValueGroup random_group_{};
};

}  // namespace
}  // namespace kgrade::oracle_program

using kgrade::oracle_program::give_up;
using kgrade::oracle_program::HeldArray;
using kgrade::oracle_program::Outcome;
using kgrade::oracle_program::Service;

const void* kgrade_make_element(kgrade_source* source, long index) {
    return static_cast<HeldArray*>(source)->make_element(index);
}

unsigned long long kgrade_random_bits() {
    if (Service::current == nullptr) give_up({.outcome = Outcome::refused}, "only `generate` may draw random values");
    return Service::current->random_bits();
}

void kgrade_object(const char* message) { Service::current->object(message); }

void kgrade_bad_index(const kgrade_source* source, long index, int line) {
    const int place = static_cast<const HeldArray*>(source)->place();
    give_up({.outcome = Outcome::bad_index, .source = place, .index = index, .line = line});
}

void kgrade_refuse(const char* why, int line) { give_up({.outcome = Outcome::refused, .line = line}, why); }

/// The linker's --wrap=main puts this in place of any `main` that is left in staff's file.
extern "C" int __wrap_main() {
    kgrade::oracle_program::globals_watch.reset();
    while (true) Service().serve();
}
