problem_deps = [compile_dep, dataset_dep]
problem_dep = declare_dependency(
  link_with: static_library(
    'problem',
    'any_order.cpp',
    'bound_arguments.cpp',
    'compiled_checker.cpp',
    'compiled_generator.cpp',
    'compiled_oracle.cpp',
    'expectations.cpp',
    'input_source.cpp',
    'oracle.cpp',
    'oracle_entry.cpp',
    'problem.cpp',
    'problem_files.cpp',
    'relevant_elements.cpp',
    'scales.cpp',
    'staff_build.cpp',
    'staff_entry.cpp',
    'staff_process.cpp',
    'staff_program.cpp',
    'tolerance.cpp',
    'trial.cpp',
    'usable_answers.cpp',
    'watched_oracle.cpp',
    dependencies: problem_deps,
  ),
  dependencies: problem_deps,
)

# kgrade compiles this with each oracle, generator and checker, on the user's machine. Here it is built only for its warnings.
static_library('oracle_program', 'oracle_program/main.cpp', dependencies: base_dep, build_by_default: false)
install_subdir('oracle_program', install_dir: data_folder / 'grader/problem', install_tag: 'students')
