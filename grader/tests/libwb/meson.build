libwb_test = executable(
  'libwb_test',
  'forms_test.cpp',
  'header_test.cpp',
  'layout_test.cpp',
  'programs_test.cpp',
  dependencies: [fixture_dep, author_dep, emulator_dep],
  kwargs: test_program,
)

test('libwb', libwb_test, args: '--test-suite=libwb', kwargs: on_emulator)
test('libwb programs', libwb_test, args: '--test-suite=libwb programs', kwargs: on_emulator)
test('libwb programs on the GPU', libwb_test, args: '--test-suite=libwb programs', kwargs: on_gpu)
