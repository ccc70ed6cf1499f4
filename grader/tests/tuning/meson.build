speed_test = executable(
  'speed_test',
  'properties_test.cpp',
  'reports_test.cpp',
  'sweep_test.cpp',
  dependencies: [fixture_dep, tuning_dep],
  kwargs: test_program,
)

foreach suite : ['properties', 'speed_units', 'sweep']
  test(suite, speed_test, args: '--test-suite=' + suite, kwargs: on_emulator)
endforeach
test('sweep on the GPU', speed_test, args: '--test-suite=sweep', kwargs: on_gpu)
