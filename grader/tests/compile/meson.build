compile_test = executable(
  'compile_test',
  'blame_test.cpp',
  'builder_test.cpp',
  'building_test.cpp',
  'cache_test.cpp',
  'diagnostics_test.cpp',
  'newer_card_test.cpp',
  'sources_test.cpp',
  'staff_files_test.cpp',
  'toolchain_test.cpp',
  dependencies: [fixture_dep, compile_dep],
  kwargs: test_program,
)
test('building', compile_test, kwargs: on_emulator)
