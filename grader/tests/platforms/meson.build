platforms_test = executable(
  'platforms_test',
  'autograder_test.cpp',
  'colab_test.cpp',
  'notebook_test.cpp',
  'results_test.cpp',
  '../classroom/classroom.cpp',
  dependencies: [fixture_dep, platforms_dep, json_dep, dependency('libseccomp', include_type: 'system')],
  kwargs: test_program,
)

foreach suite : ['Gradescope', 'notebooks']
  test(suite, platforms_test, args: '--test-suite=' + suite, kwargs: on_emulator)
endforeach
