judge_deps = [execution_dep]
judge_dep = declare_dependency(
  link_with: static_library(
    'judge',
    'case_judge.cpp',
    'output_findings.cpp',
    'record.cpp',
    'submission_judge.cpp',
    dependencies: judge_deps,
  ),
  dependencies: judge_deps,
)
