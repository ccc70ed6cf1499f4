release_test = executable(
  'release_test',
  'release_test.cpp',
  dependencies: [fixture_dep, json_dep, dependency('libarchive', include_type: 'system')],
  kwargs: test_program,
)

test('release', release_test, args: '--test-suite=release', kwargs: on_emulator)
