problem_deps = [compile_dep, dataset_dep]
problem_dep = declare_dependency(
  link_with: static_library(
    'problem',
    'crash_guard.cpp',
    'oracle.cpp',
    'plan.cpp',
    'trial.cpp',
    dependencies: [problem_deps, dl_dep],
  ),
  dependencies: problem_deps,
)
