judge_deps = [execution_dep]
judge_dep = declare_dependency(
  link_with: static_library(
    'judge',
    'card_fit.cpp',
    'case_checker.cpp',
    'case_judge.cpp',
    'case_timer.cpp',
    'device_runs.cpp',
    'gather.cpp',
    'judge_parts.cpp',
    'merged_findings.cpp',
    'missing_techniques.cpp',
    'output_check.cpp',
    'output_findings.cpp',
    'sent_values.cpp',
    'source_faults.cpp',
    'source_quotes.cpp',
    'submission_judge.cpp',
    'unseen_values.cpp',
    dependencies: judge_deps,
  ),
  dependencies: judge_deps,
)
