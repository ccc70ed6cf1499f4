# CLI11 compiles in a third of the time unoptimised, and runs once.
options_library = static_library(
  'options',
  'options.cpp',
  dependencies: [system_dep, dependency('CLI11', include_type: 'system')],
  override_options: ['optimization=0'],
)

cli_sources = files('check.cpp', 'doctor.cpp', 'list.cpp', 'main.cpp')
cli_deps = [judge_dep, report_dep]

subdir('speed')
subdir('classes')
subdir('authoring')
