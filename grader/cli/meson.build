subdir('author')

cli_sources = author_cli_sources + files(
  'bench.cpp',
  'calibrate.cpp',
  'check.cpp',
  'classroom/commands.cpp',
  'classroom/export.cpp',
  'classroom/grade.cpp',
  'classroom/report.cpp',
  'classroom/shard.cpp',
  'classroom/show.cpp',
  'doctor.cpp',
  'files_to_check.cpp',
  'inputs.cpp',
  'list.cpp',
  'main.cpp',
  'notebook_solutions.cpp',
  'options.cpp',
  'page_file.cpp',
  'run.cpp',
  'solution_files.cpp',
  'sweep.cpp',
)
cli_deps = [platforms_dep, tuning_dep, dependency('CLI11', include_type: 'system')]
