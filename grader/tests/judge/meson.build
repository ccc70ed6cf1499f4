judge_test = executable(
  'judge_test',
  'any_order_test.cpp',
  'card_time_test.cpp',
  'card_trouble_test.cpp',
  'checking_test.cpp',
  'fake_course.cpp',
  'fake_lab.cpp',
  'fake_machine.cpp',
  'gather_test.cpp',
  'hardware_test.cpp',
  'host_work_test.cpp',
  'labs_test.cpp',
  'large_shapes_test.cpp',
  'policy_test.cpp',
  'source_faults_test.cpp',
  'timing_test.cpp',
  'workers_test.cpp',
  dependencies: [fixture_dep, judge_dep, classroom_dep, cuda_headers_dep],
  kwargs: test_program,
)

# It needs neither nvcc nor a worker.
test('judge', judge_test)
