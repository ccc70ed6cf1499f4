#include <fmt/core.h>

#include <algorithm>

#include "classroom/intake/file_names.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/pages/publish.hpp"
#include "classroom/run/shards.hpp"
#include "cli/classroom/commands.hpp"
#include "sandbox/confinement.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

struct GradeRequest {
    std::string source;
    std::string assignment;
    std::string out;
    std::string roster;
    IntakeRequest intake;
    RunSettings settings;
    Cluster cluster;

    [[nodiscard]] bool remote() const { return cluster.slurm || !cluster.launcher.empty(); }
};

void settle_options(GradeRequest& request) {
    const Cluster& cluster = request.cluster;
    IntakeRequest& intake = request.intake;
    parse_device_choice(request.settings.device);
    if (cluster.slurm && !cluster.launcher.empty()) throw InputError("give --slurm or --launcher, not both");
    const bool for_sbatch =
        !(cluster.partition + cluster.account + cluster.gres + cluster.time).empty() || !cluster.sbatch_options.empty();
    if (for_sbatch && !cluster.slurm)
        throw InputError("--partition, --account, --gres, --time and --sbatch need --slurm");
    if (cluster.shards > 0 && !request.remote()) throw InputError("--shards needs --slurm or --launcher");
    if (!intake.file.empty() && intake.only.empty()) throw InputError("--file needs --only, to say whose it is");
    if (request.settings.change_card && !intake.only.empty())
        throw InputError("--change-card times everyone again, so it cannot go with --only");
    intake.source = request.source;
    if (!intake.only.empty() && intake.file.empty() && extension_of(request.source) == ".cu")
        intake.file = request.source;
    request.settings.again |= !intake.only.empty();
    // A node that was asked for a GPU and has none is a fault, not a reason to emulate.
    if (cluster.slurm && request.settings.device == "auto") request.settings.device = "gpu";
    request.settings.run = random_digest().hex().substr(0, 10);
    request.settings.version = KGRADE_VERSION;
    if (!request.remote()) require_confinement(request.settings.unconfined, landlock_version());
}

std::string assignment_of(const GradeRequest& request, const Course& course) {
    if (!request.assignment.empty()) return request.assignment;
    if (const auto name = course.assignment_for(request.source)) return *name;
    throw InputError(fmt::format("cannot tell which assignment {} is for; add -a with one of {}", request.source,
                                 join(course.assignment_names(), ", ")));
}

Roster roster_in(const fs::path& file) { return {read_file(file), file.string()}; }

int grade(GradeRequest request, const std::string& course_folder) {
    settle_options(request);
    const Course course = Course::locate(course_folder);
    const Assignment assignment = course.assignment(assignment_of(request, course));
    // Bad input is refused before the folder is made.
    Roster roster = request.roster.empty() ? Roster() : roster_in(request.roster);
    auto download = std::make_unique<Download>(request.source, fs::weakly_canonical(fs::absolute(request.out)));
    if (fs::exists(request.out) && fs::equivalent(request.out, request.source))
        throw InputError("--out must not be the folder that holds the submissions");

    const ResultFolder folder = ResultFolder::open_for(request.out, course, assignment.name);
    const Descriptor turn = folder.take_turn();
    if (request.roster.empty() && fs::exists(folder.roster_copy())) roster = roster_in(folder.roster_copy());
    ClassList list = take_in(request.intake, *download, roster, course, folder);
    download.reset();
    list.conditions = course_conditions(course, assignment);
    if (!request.roster.empty()) replace_file(folder.roster_copy(), read_file(request.roster));
    replace_file(folder.spec_copy(), read_file(course.spec_file(assignment.name)));
    folder.save(list);
    create_once(folder.policy_file(), blank_policy);
    create_once(folder.adjustments_file(), blank_adjustments(list));
    // A slip in the policy or the adjustments shows now, and not after an hour's work.
    static_cast<void>(Gradebook(folder, course.root));

    if (!request.intake.only.empty()) {
        const Student student = list.at(request.intake.only);
        if (student.source.empty()) {
            throw InputError(fmt::format(
                "there is nothing to grade for {}: {}. Name a file with --file", student.id,
                !student.open_question
                    ? "they handed in nothing"
                    : words_for(*student.open_question) +
                          (student.candidates.size() < 2 ? "" : " (" + join(student.candidates, ", ") + ")")));
        }
        list.students = {student};
    }
    bool finished = true;
    if (request.remote()) {
        finished = grade_on_cluster(list.students, folder, course, request.settings, request.cluster);
    } else {
        grade_here(list.students, folder, course, request.settings);
    }
    const Gradebook book(folder, course.root);
    const std::vector<Grade> grades = book.grades();
    fmt::print("{}", publish(book, grades, stdout_takes_colour()));
    const auto failed = [&](const Grade& one) {
        return one.machine_failed() && (request.intake.only.empty() || one.student->id == list.students[0].id);
    };
    if (finished && std::none_of(grades.begin(), grades.end(), failed)) return exit_done;
    std::fflush(stdout);
    throw MachineError("some submissions could not be run. The same command tries them again");
}

}  // namespace

void add_grade_command(Options& program) {
    const auto request = std::make_shared<GradeRequest>();
    Cluster& cluster = request->cluster;
    program.command("grade", "Grade a class; run again, it does only what is left or has changed")
        .text("SOURCE", request->source, "", "A course system's download, or a folder of files, folders or clones",
              Options::Need::required)
        .text("-a,--assignment", request->assignment, "NAME", "The assignment")
        .text("--out", request->out, "DIR", "The result folder", Options::Need::required)
        .text("--roster", request->roster, "CSV", "The course system's export, or a table of ids; it is remembered")
        .text("--device", request->settings.device, "auto|gpu|cpu", "Where to run; cpu is the emulator")
        .number("-j,--jobs", request->settings.jobs, 1, 1024, "Submissions to build at once; else one for each core")
        .text("--only", request->intake.only, "ID", "Regrade this student, and no other")
        .text("--file", request->intake.file, "FILE", "With --only: the file to grade, theirs or yours")
        .text("--student", request->intake.student, "ID", "All of SOURCE is this one student's")
        .flag("--again", request->settings.again, "Run everyone again, changed or not")
        .flag("--change-card", request->settings.change_card, "Time the class on this card model from now on")
        .flag("--unconfined", request->settings.unconfined,
              "Go on without Landlock; students' code can read your files")
        .flag("--slurm", cluster.slurm, "Run as a Slurm job array, and wait for it")
        .text("--partition", cluster.partition, "NAME", "For sbatch")
        .text("--account", cluster.account, "NAME", "For sbatch")
        .text("--gres", cluster.gres, "gpu:a100:1", "For sbatch; else gpu:1")
        .text("--time", cluster.time, "LIMIT", "For sbatch: the limit for each shard")
        .list("--sbatch", cluster.sbatch_options, "OPTION", "Any other, as --sbatch=--mem=32G")
        .text("--launcher", cluster.launcher, "COMMAND",
              "Start shards with this instead, such as 'srun -N1 -n1 -p GPU'")
        .number("--shards", cluster.shards, 1, 1000, "How many; else one for each 50 submissions")
        .action([request, &program] { return grade(*request, program.course()); });
}

}  // namespace kgrade
