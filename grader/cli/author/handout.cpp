#include "author/handout/handout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "classroom/export/gradescope_results.hpp"
#include "cli/author/commands.hpp"
#include "platforms/autograder.hpp"
#include "platforms/colab_notebook.hpp"
#include "system/error.hpp"
#include "system/page.hpp"
#include "system/text.hpp"

namespace kgrade {
namespace {

// What --wheel takes, besides a file or a URL.
constexpr const char* own_wheel = "own";
constexpr const char* no_wheel = "none";

struct HandoutRequest {
    std::vector<std::string> names;
    std::string out;
    std::string device = "auto";
    std::string platform;
    std::string wheel;
    std::string policy;
    std::string points;
    int minutes = 0;
};

std::vector<std::string> without_repeats(const std::vector<std::string>& names) {
    std::vector<std::string> distinct;
    for (const std::string& name : names) {
        if (std::find(distinct.begin(), distinct.end(), name) == distinct.end()) distinct.push_back(name);
    }
    return distinct;
}

void print_handout_note(const std::string& note) {
    Page page(/*colour=*/false);
    page.paragraph(note, 0);
    fmt::print(stderr, "{}", page.text());
}

bool is_wheel_url(const std::string& wheel) { return contains(wheel, "://"); }

/// With no --wheel, a handout carries one if that takes no build, and the course names no other source of kgrade.
std::optional<StudentsWheel> wheel_to_carry(const std::string& choice, bool has_other_source) {
    if (choice.empty() && (has_other_source || !StudentsWheel::is_at_hand())) return std::nullopt;
    if (choice == no_wheel || is_wheel_url(choice)) return std::nullopt;
    if (choice.empty() || choice == own_wheel) return StudentsWheel::of_this_kgrade();
    return StudentsWheel::read(choice);
}

void hand_out_folder(const HandoutRequest& request, const Course& course) {
    const DeviceChoice device = parse_device_choice(request.device);
    const std::optional<StudentsWheel> wheel = wheel_to_carry(request.wheel, !course.source.empty());
    write_handout(course, request.names, device, request.out, print_handout_note, wheel ? wheel->name : "");
    if (wheel) replace_file(fs::path(request.out) / wheel->name, wheel->bytes);
    fmt::print("{} is the students' copy of {}. To see what they will see, run kgrade check in it.\n", request.out,
               join(request.names, ", "));
}

void require_file_name(const fs::path& out, const char* extension) {
    if (out.extension() != extension || fs::is_directory(out))
        throw InputError(
            fmt::format("--out must name a file that ends in {}, which {} is not", extension, out.string()));
    if (!fs::is_directory(fs::absolute(out).parent_path()))
        throw InputError(fmt::format("there is no folder {}", out.parent_path().string()));
}

void hand_out_notebook(const HandoutRequest& request, const Course& course) {
    const fs::path out = request.out;
    require_file_name(out, ".ipynb");
    if (fs::exists(out))
        throw InputError(request.out + " exists already, and may hold someone's work; name a new file, or remove it");
    const DeviceChoice device = parse_device_choice(request.device);
    const std::optional<StudentsWheel> wheel = wheel_to_carry(request.wheel, /*has_other_source=*/false);

    const TemporaryFolder folder;
    write_handout(course, request.names, device, folder.path(), print_handout_note, wheel ? wheel->name : "kgrade.whl");
    const std::string url = is_wheel_url(request.wheel) ? request.wheel : "";
    const std::string notebook = colab_notebook(Course::open(folder.path()), request.names, url);
    if (wheel) replace_file(out.parent_path() / wheel->name, wheel->bytes);
    replace_file(out, notebook);

    fmt::print("{} is the students' notebook for {}.\n", request.out, join(request.names, ", "));
    if (!url.empty()) return;
    const std::string file =
        wheel ? (out.parent_path() / wheel->name).string() : "a wheel from `tools/wheel --students`";
    print_handout_note(fmt::format(
        "Give them {} too; the notebook asks for it. Or put that on the web, and name it with --wheel URL.", file));
}

AutograderSettings autograder_settings(const HandoutRequest& request) {
    AutograderSettings settings;
    if (request.minutes > 0) settings.minutes = request.minutes;
    if (!request.policy.empty()) settings.policy = autograder_policy(request.policy);
    settings.points = gradescope_points(request.points);
    return settings;
}

void require_points_for_correctness(const Course& course, const Lab& lab) {
    const auto has_some = [&](const LabPart& part) { return course.assignment(part.name).points.correctness > 0; };
    if (std::ranges::any_of(lab.parts, has_some)) return;
    throw InputError(fmt::format(
        "{} has no points for correctness, and Gradescope has no GPU to measure speed on, so everyone would get 0",
        lab.name));
}

void rehearse_without_gpu(const Course& course, const Lab& lab) {
    for (const std::string& part : lab.part_names()) {
        SpeedRecord unused;
        rehearse_assignment(course, part, parse_device_choice("cpu"), unused, [](const std::string&) {});
        if (course.assignment(part).points.speed == 0) continue;
        print_handout_note(
            fmt::format("{}: Gradescope has no GPU, so correctness alone fills its score. For speed, grade the site's "
                        "Export Submissions on a card.",
                        part));
    }
}

void hand_out_autograder(const HandoutRequest& request, const Course& course) {
    require_file_name(request.out, ".zip");
    if (request.names.size() > 1) {
        throw InputError(
            "an autograder gives one grade, so name one assignment, or one lab that has these for its parts");
    }
    if (request.wheel == no_wheel) throw InputError("an autograder needs a wheel, so --wheel cannot be none");
    if (fs::exists(course.handout_file()))
        throw InputError(course.root.string() + " is a handout, which has no hidden cases; run this in the course");
    const Lab lab = Lab::open(course, request.names.front());
    require_points_for_correctness(course, lab);
    const AutograderSettings settings = autograder_settings(request);
    // A wheel that is named may be unfit, and one that is not may take minutes to build.
    std::optional<StudentsWheel> wheel;
    if (!request.wheel.empty() && request.wheel != own_wheel) wheel = StudentsWheel::read(request.wheel);
    rehearse_without_gpu(course, lab);
    if (!wheel) wheel = StudentsWheel::of_this_kgrade();

    const std::string zip = autograder_zip(course, lab, *wheel, settings);
    replace_file(request.out, [&](const fs::path& draft) {
        write_file(draft, "");
        fs::permissions(draft, fs::perms::owner_read | fs::perms::owner_write);
        write_file(draft, zip);
    });
    fmt::print("{} is the autograder of {}. Upload it under Configure Autograder.\n", request.out, lab.name);
    print_handout_note("It holds the course's secret and references, so keep it from students and out of git.");
}

void refuse_options_of_other_platforms(const HandoutRequest& request) {
    const bool has_autograder_options = !request.policy.empty() || !request.points.empty() || request.minutes > 0;
    if (has_autograder_options && request.platform != "gradescope")
        throw InputError("--policy, --points and --minutes need --for gradescope");
    if (is_wheel_url(request.wheel) && request.platform != "colab")
        throw InputError("--wheel takes a URL only with --for colab; name a file here");
}

int run_handout(HandoutRequest request, const std::string& course_folder) {
    const std::vector<std::string> platforms{"gradescope", "colab"};
    if (!request.platform.empty() && std::count(platforms.begin(), platforms.end(), request.platform) == 0) {
        throw InputError(
            fmt::format("cannot write a handout for '{}'; {}", request.platform, suggest(request.platform, platforms)));
    }
    refuse_options_of_other_platforms(request);
    request.names = without_repeats(request.names);
    const Course course = Course::locate(course_folder);
    // A slip in a name shows before a wheel is built.
    static_cast<void>(assignments_in(course, request.names));
    if (request.platform == "gradescope") {
        hand_out_autograder(request, course);
    } else if (request.platform == "colab") {
        hand_out_notebook(request, course);
    } else {
        hand_out_folder(request, course);
    }
    return exit_done;
}

}  // namespace

void add_handout_command(Options& program) {
    const auto request = std::make_shared<HandoutRequest>();
    program.command("handout", "Write the students' copy or notebook, with no solution or secret; or an autograder")
        .list("NAME", request->names, "", "The assignments or labs", Options::Need::required)
        .text("--out", request->out, "PATH", "A new or empty folder; with --for, a file", Options::Need::required)
        .text("--for", request->platform, "gradescope|colab", "Write an autograder's zip, or a notebook")
        .text("--wheel", request->wheel, "own|none|FILE|URL", "The kgrade that it installs; a URL is for Colab")
        .device(request->device, "A GPU is recorded, with the reference's time on it")
        .text("--policy", request->policy, "FILE", "For Gradescope: a policy.toml with the rule for late work")
        .text("--points", request->points, "N", "For Gradescope: the autograder's points, if the site has manual ones")
        .number("--minutes", request->minutes, 1, most_gradescope_minutes,
                "For Gradescope: the site's time limit; else 10")
        .action([request, &program] { return run_handout(*request, program.course()); });
}

}  // namespace kgrade
