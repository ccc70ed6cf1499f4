execution_deps = [problem_dep, worker_dep]
execution_dep = declare_dependency(
  link_with: static_library(
    'execution',
    'hardware.cpp',
    'solve_caller.cpp',
    'worker_session.cpp',
    dependencies: execution_deps,
  ),
  dependencies: execution_deps,
)
