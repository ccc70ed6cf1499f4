classes_test = executable(
  'classes_test',
  'classroom.cpp',
  'export_test.cpp',
  'grades_test.cpp',
  'guide_test.cpp',
  'intake_test.cpp',
  'reports_test.cpp',
  'resuming_test.cpp',
  'slurm_test.cpp',
  'stored_forms_test.cpp',
  dependencies: [fixture_dep, classroom_dep, json_dep],
  kwargs: test_program,
)

foreach suite : ['class records', 'instructor guide', 'resuming']
  test(suite, classes_test, args: '--test-suite=' + suite, kwargs: on_emulator)
endforeach
test('instructor guide on the GPU', classes_test, args: '--test-suite=instructor guide', kwargs: on_gpu)
test(
  'slurm',
  find_program(meson.project_source_root() / 'tools/slurm-node'),
  args: [classes_test, '--test-suite=slurm', '--no-skip'],
  kwargs: on_emulator,
)
