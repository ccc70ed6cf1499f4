security_test = executable(
  'security_test',
  'host_outputs_test.cpp',
  'host_test.cpp',
  'limits_test.cpp',
  'own_program_test.cpp',
  'score_test.cpp',
  'structured_test.cpp',
  'twins.cpp',
  dependencies: [fixture_dep, author_dep],
  kwargs: test_program,
)

foreach suite : ['forgery', 'confinement', 'limits']
  test(suite, security_test, args: '--test-suite=' + suite, kwargs: on_emulator)
  test(suite + ' on the GPU', security_test, args: '--test-suite=' + suite, kwargs: on_gpu)
endforeach

# The cases that are about files, as where there is no Landlock.
test(
  'confinement by namespaces',
  security_test,
  args: ['--test-suite=confinement', '--test-case-exclude=only files that*,secret values*'],
  env: {'KGRADE_CONFINEMENT': 'namespaces'},
  kwargs: on_emulator,
)
