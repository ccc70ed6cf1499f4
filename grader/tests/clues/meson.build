clues_test = executable(
  'clues_test',
  'arguments_test.cpp',
  'compiler_test.cpp',
  'host_test.cpp',
  'indices_test.cpp',
  'kernels_test.cpp',
  'look_alikes_test.cpp',
  'order_test.cpp',
  'private_values_test.cpp',
  'slips_test.cpp',
  dependencies: fixture_dep,
  kwargs: test_program,
)

test('clues', clues_test, kwargs: on_emulator)
