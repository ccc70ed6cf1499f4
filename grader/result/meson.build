result_dep = declare_dependency(
  link_with: static_library(
    'result',
    'finding.cpp',
    'result.cpp',
    'score.cpp',
    dependencies: [system_dep, json_dep],
    override_options: ['optimization=1'], # The JSON templates compile in half the time.
  ),
  dependencies: system_dep,
)
