problem_deps = [compile_dep, dataset_dep]
problem_dep = declare_dependency(
  link_with: static_library(
    'problem',
    'bound_arguments.cpp',
    'checker.cpp',
    'compiled_oracle.cpp',
    'crash_guard.cpp',
    'input_source.cpp',
    'oracle.cpp',
    'plan.cpp',
    'problem.cpp',
    'trial.cpp',
    dependencies: [problem_deps, dl_dep],
  ),
  dependencies: problem_deps,
)
