judge_deps = [dataset_dep, orders_dep]
judge_dep = declare_dependency(
  link_with: static_library(
    'judge',
    'diagnosis.cpp',
    'error_map.cpp',
    'examiner.cpp',
    'gaps.cpp',
    'hardware.cpp',
    'output_findings.cpp',
    'plan.cpp',
    'record.cpp',
    'rig.cpp',
    'rival_formulas.cpp',
    'runner.cpp',
    'samples.cpp',
    'stage.cpp',
    'trial.cpp',
    dependencies: judge_deps,
  ),
  dependencies: judge_deps,
)
