core_test = executable(
  'core_test',
  'assignments_test.cpp',
  'commands_test.cpp',
  'dataset_test.cpp',
  'feedback_test.cpp',
  'judging_test.cpp',
  'programs_test.cpp',
  'properties_test.cpp',
  'running_test.cpp',
  'semester_test.cpp',
  'spec_test.cpp',
  dependencies: [fixture_dep, report_dep],
  kwargs: test_program,
)

foreach suite : ['units', 'properties', 'running', 'assignments', 'commands', 'programs', 'feedback', 'new from a lab']
  test(suite, core_test, args: '--test-suite=' + suite, kwargs: on_emulator)
endforeach
test('the semester is sound', core_test, args: '--test-suite=semester', priority: 1, kwargs: on_emulator)
foreach suite : ['running', 'programs', 'assignments', 'semester']
  test(suite + ' on the GPU', core_test, args: '--test-suite=' + suite, kwargs: on_gpu)
endforeach

story_test = executable(
  'story_test',
  'story_test.cpp',
  dependencies: [fixture_dep, analysis_dep, report_dep],
  kwargs: test_program,
)
test('stories', story_test, kwargs: on_emulator)

executable(
  'story_cost',
  meson.project_source_root() / 'benchmarks/grader/story_cost.cpp',
  dependencies: analysis_dep,
  kwargs: test_program,
)
