#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <set>

#include "classroom/folder/class_text.hpp"
#include "classroom/intake/file_names.hpp"
#include "classroom/intake/intake.hpp"
#include "classroom/intake/remembered_rosters.hpp"
#include "classroom/pages/publish.hpp"
#include "classroom/run/local.hpp"
#include "classroom/run/shards.hpp"
#include "classroom/words/words.hpp"
#include "cli/classroom/commands.hpp"
#include "cli/classroom/notices.hpp"
#include "execution/hardware.hpp"
#include "sandbox/confinement.hpp"
#include "system/digest.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

constexpr std::size_t run_name_digits = 10;
constexpr int most_grading_jobs = 1024;

struct GradeRequest {
    std::string source;
    std::string assignment;
    std::string out;
    std::string roster;
    IntakeRequest intake;
    RunSettings settings;
    Cluster cluster;
};

void refuse_clashing_options(const GradeRequest& request) {
    const Cluster& cluster = request.cluster;
    const bool for_one_student = !request.intake.only.empty();
    const bool for_sbatch = !cluster.partition.empty() || !cluster.account.empty() || !cluster.gres.empty() ||
                            !cluster.time.empty() || !cluster.sbatch_options.empty();
    if (cluster.slurm && !cluster.launcher.empty()) throw InputError("give --slurm or --launcher, not both");
    if (for_sbatch && !cluster.slurm)
        throw InputError("--partition, --account, --gres, --time and --sbatch need --slurm");
    if (cluster.shards > 0 && !cluster.is_used()) throw InputError("--shards needs --slurm or --launcher");
    if (!request.intake.file.empty() && !for_one_student) throw InputError("--file needs --only, to say whose it is");
    if ((!request.intake.part.empty() || request.intake.is_missing) && !for_one_student)
        throw InputError("--part and --missing need --only, to say whose work they are about");
    if (request.intake.is_missing && !request.intake.file.empty())
        throw InputError("give --file or --missing, not both");
    if (request.intake.replaces_roster && request.roster.empty()) throw InputError("--replace-roster needs --roster");
    const bool changes_class =
        request.intake.replaces_roster || !request.intake.matches.empty() || !request.intake.dropped.empty();
    if (changes_class && for_one_student)
        throw InputError("--match, --drop and --replace-roster change the class, so they cannot go with --only");
    if (request.settings.change_card && for_one_student)
        throw InputError("--change-card times everyone again, so it cannot go with --only");
}

void add_implied_options(GradeRequest& request) {
    IntakeRequest& intake = request.intake;
    RunSettings& settings = request.settings;
    intake.source = request.source;
    if (!intake.only.empty()) {
        settings.again = true;
        if (intake.file.empty() && !intake.is_missing && is_cuda_name(request.source)) intake.file = request.source;
    }
    // A node that was asked for a GPU and has none is a fault, not a reason to emulate.
    const DeviceChoice device = parse_device_choice(settings.device);
    if (request.cluster.slurm && device == DeviceChoice::automatic) settings.device = "gpu";
    settings.run = random_digest().hex().substr(0, run_name_digits);
    settings.version = KGRADE_VERSION;
}

/// What the user gave, read before the folder is made, so that bad input leaves nothing behind.
struct ClassInput {
    std::optional<TextFile> roster_file;
    Roster roster;
    std::unique_ptr<Download> download;
};

ClassInput read_class_input(const GradeRequest& request) {
    ClassInput input;
    if (!request.roster.empty()) {
        input.roster_file = read_class_text(request.roster, request.intake.encoding);
        try {
            input.roster = Roster(*input.roster_file);
        } catch (const InputError& error) {
            throw InputError(error.what() + encoding_hint(*input.roster_file));
        }
    }
    const fs::path out = fs::weakly_canonical(fs::absolute(request.out));
    input.download = std::make_unique<Download>(request.source, out, request.intake.encoding);
    if (fs::exists(request.out) && fs::equivalent(request.out, request.source))
        throw InputError("--out must not be the folder that holds the submissions");
    return input;
}

/// It uses `input` up, so that what was unpacked is gone before anything runs.
ClassList store_class(const GradeRequest& request, ClassInput input, const Course& course, const Lab& lab,
                      const ResultFolder& folder) {
    RememberedRosters rosters;
    if (!request.intake.replaces_roster) rosters = RememberedRosters(folder, request.intake.encoding);
    if (input.roster_file) rosters.add(std::move(*input.roster_file), std::move(input.roster));
    print_for_staff(rosters.notices());
    IntakeOutcome outcome = take_in(request.intake, *input.download, rosters.together(), course, folder);
    print_for_staff(outcome.notices);
    ClassList list = std::move(outcome.list);
    list.conditions.clear();
    for (const LabPart& part : lab.parts)
        list.conditions[part.name] = course_conditions(course, course.assignment(part.name));
    rosters.save(folder);
    folder.copy_specs(course, lab);
    folder.save(list);
    create_once(folder.policy_file(), blank_policy);
    create_once(folder.adjustments_file(), blank_adjustments(list));
    return list;
}

void require_something_to_grade(const Student& student, const std::vector<std::string>& parts) {
    std::string why = "they handed in nothing";
    for (const std::string& part : parts) {
        const PartWork& work = student.work_on(part);
        if (!work.source.empty()) return;
        if (work.open_question) why = words_for(*work.open_question);
        if (work.candidates.size() > 1) why += " (" + join(work.candidates, ", ") + ")";
    }
    throw InputError(fmt::format("there is nothing to grade for {}: {}. Name a file with --file", student.id, why));
}

std::vector<PartOrder> work_asked_for(const ClassList& list, const Lab& lab, const IntakeRequest& request) {
    if (request.is_missing) return {};
    const std::vector<std::string> parts = request.part.empty() ? lab.part_names() : std::vector{request.part};
    std::vector<const Student*> students;
    if (request.only.empty()) {
        for (const Student& student : list.students) students.push_back(&student);
    } else {
        students = {&list.at(request.only)};
        require_something_to_grade(*students.front(), parts);
    }
    std::vector<PartOrder> orders;
    orders.reserve(parts.size());
    for (const std::string& part : parts) orders.push_back({part, students});
    return orders;
}

bool machine_failed_any(const std::vector<PartOrder>& orders, const std::vector<Grade>& grades) {
    for (const PartOrder& order : orders) {
        std::set<std::string> ids;
        for (const Student* student : order.students) ids.insert(student->id);
        const auto failed = [&](const PartGrade& part) { return part.name() == order.part && part.machine_failed(); };
        for (const Grade& grade : grades) {
            if (ids.contains(grade.student->id) && std::ranges::any_of(grade.parts, failed)) return true;
        }
    }
    return false;
}

int grade_class(GradeRequest request, const std::string& course_folder) {
    refuse_clashing_options(request);
    add_implied_options(request);
    if (!request.cluster.is_used()) require_confinement(request.settings.unconfined, file_confinement());
    const Course course = Course::locate(course_folder);
    const Lab lab = choose_lab(course, request.assignment, request.source);
    request.intake.part = part_meant(request.intake, lab);
    ClassInput input = read_class_input(request);

    const ResultFolder folder = ResultFolder::open_for(request.out, course, lab.name);
    const Descriptor turn = folder.take_turn();
    const ClassList list = store_class(request, std::move(input), course, lab, folder);
    // A slip in the policy or the adjustments shows now, and not after an hour's work.
    print_for_staff(Gradebook(folder, list, course.root, request.intake.encoding).notices());

    const std::vector<PartOrder> orders = work_asked_for(list, lab, request.intake);
    bool finished = true;
    if (request.cluster.is_used()) {
        finished = grade_on_cluster(orders, folder, course, request.settings, request.cluster);
    } else {
        grade_here(orders, list, folder, course, request.settings);
    }

    const Gradebook book(folder, list, course.root, request.intake.encoding);
    const Publication published = publish(book, stdout_takes_colour());
    print_for_staff(published.notices);
    fmt::print("{}", published.summary);
    if (finished && !machine_failed_any(orders, published.grades)) return exit_done;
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
        .text("-a,--assignment", request->assignment, "NAME", "The assignment, or a lab of several")
        .text("--out", request->out, "DIR", "The result folder", Options::Need::required)
        .text("--roster", request->roster, "CSV", "The course system's export, or a table of ids; they add up")
        .flag("--replace-roster", request->intake.replaces_roster, "Forget the rosters that were given before")
        .encoding(request->intake.encoding, "the roster, adjustments.csv, sources and their names")
        .device(request->settings.device)
        .number("-j,--jobs", request->settings.jobs, 1, most_grading_jobs,
                "Submissions to build at once; else what the cores and memory allow")
        .text("--only", request->intake.only, "ID", "Regrade this student, and no other")
        .text("--file", request->intake.file, "FILE", "With --only: the file to grade, theirs or yours")
        .text("--part", request->intake.part, "NAME", "With --only: the part of the lab that this is about")
        .flag("--missing", request->intake.is_missing, "With --part: none of their files is for it")
        .list("--match", request->intake.matches, "UPLOAD=ID", "Say whose an upload is; once for each of a group")
        .list("--drop", request->intake.dropped, "ID", "Take this student's upload out of the class")
        .text("--student", request->intake.student, "ID", "All of SOURCE is this one student's")
        .flag("--again", request->settings.again, "Run everyone again, changed or not")
        .flag("--change-card", request->settings.change_card, "Time the class on this card model from now on")
        .flag("--unconfined", request->settings.unconfined,
              "Go on where files cannot be confined; students' code can read yours")
        .flag("--slurm", cluster.slurm, "Run as a Slurm job array, and wait for it")
        .text("--partition", cluster.partition, "NAME", "For sbatch")
        .text("--account", cluster.account, "NAME", "For sbatch")
        .text("--gres", cluster.gres, "gpu:a100:1", "For sbatch; else gpu:1")
        .text("--time", cluster.time, "LIMIT", "For sbatch: the limit for each shard")
        .list("--sbatch", cluster.sbatch_options, "OPTION", "Any other, as --sbatch=--mem=32G")
        .text("--launcher", cluster.launcher, "COMMAND",
              "Start shards with this instead, such as 'srun -N1 -n1 -p GPU'")
        .number("--shards", cluster.shards, 1, most_shards, "How many; else one for each 50 submissions")
        .action([request, &program] { return grade_class(*request, program.course()); });
}

}  // namespace kgrade
