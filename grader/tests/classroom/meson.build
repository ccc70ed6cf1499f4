classroom_test = executable(
  'classroom_test',
  'classroom.cpp',
  'encodings_test.cpp',
  'export_test.cpp',
  'grades_test.cpp',
  'guide_test.cpp',
  'lab_grades_test.cpp',
  'lab_intake_test.cpp',
  'layout_test.cpp',
  'matching_test.cpp',
  'pipeline_test.cpp',
  'reports_test.cpp',
  'resuming_test.cpp',
  'roster_test.cpp',
  'slurm_test.cpp',
  'solution_test.cpp',
  'standing_rule_test.cpp',
  'store_test.cpp',
  'stored_forms_test.cpp',
  'succession_test.cpp',
  '../judge/fake_course.cpp',
  '../judge/fake_machine.cpp',
  dependencies: [fixture_dep, classroom_dep, json_dep],
  kwargs: test_program,
)

foreach suite : ['class records', 'instructor guide', 'resuming']
  test(suite, classroom_test, args: '--test-suite=' + suite, kwargs: on_emulator)
endforeach
test('instructor guide on the GPU', classroom_test, args: '--test-suite=instructor guide', kwargs: on_gpu)
test(
  'slurm',
  find_program(meson.project_source_root() / 'tools/slurm-node'),
  args: [classroom_test, '--test-suite=slurm', '--no-skip'],
  kwargs: on_emulator,
)
