problem_test = executable(
  'problem_test',
  'answers_test.cpp',
  'elements_test.cpp',
  'expectations_test.cpp',
  'oracle_test.cpp',
  'problem_test.cpp',
  'spec_keys_test.cpp',
  'staff_code_test.cpp',
  dependencies: [test_main_dep, problem_dep],
  kwargs: test_program,
)

foreach suite : ['problem', 'oracle']
  test(suite, problem_test, args: '--test-suite=' + suite, timeout: 300)
endforeach
