system_test = executable(
  'system_test',
  'child_test.cpp',
  'csv_test.cpp',
  'encoding_test.cpp',
  'interrupts_test.cpp',
  'job_limits_test.cpp',
  'limits_test.cpp',
  'network_files_test.cpp',
  'parallel_test.cpp',
  'private_root_test.cpp',
  'program_clock_test.cpp',
  'settings_test.cpp',
  'text_test.cpp',
  dependencies: [fixture_dep, compile_dep, worker_dep],
  kwargs: test_program,
)
test('system', system_test)
