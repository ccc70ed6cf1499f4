tuning_test = executable(
  'tuning_test',
  'reports_test.cpp',
  'sweep_test.cpp',
  dependencies: [fixture_dep, tuning_dep],
  kwargs: test_program,
)

foreach suite : ['tuning_units', 'sweep']
  test(suite, tuning_test, args: '--test-suite=' + suite, kwargs: on_emulator)
endforeach
test('sweep on the GPU', tuning_test, args: '--test-suite=sweep', kwargs: on_gpu)

# A program of its own, since no other may find this driver.
fake_driver = shared_library(
  'cuda',
  'fake_driver.cpp',
  soversion: '1',
  dependencies: [base_dep, cuda_headers_dep],
  kwargs: test_program,
)
timer_test = executable(
  'timer_test',
  'addresses_test.cpp',
  'native_card_test.cpp',
  'slices_test.cpp',
  'timer_test.cpp',
  link_with: fake_driver,
  dependencies: [test_main_dep, tuning_dep, cuda_headers_dep],
  kwargs: test_program,
)
test('timer', timer_test)
