judge_deps = [dataset_dep, orders_dep]
judge_dep = declare_dependency(
  link_with: static_library(
    'judge',
    'examiner.cpp',
    'hardware.cpp',
    'output_findings.cpp',
    'plan.cpp',
    'record.cpp',
    'rig.cpp',
    'runner.cpp',
    'samples.cpp',
    'stage.cpp',
    'trial.cpp',
    dependencies: judge_deps,
  ),
  dependencies: judge_deps,
)
