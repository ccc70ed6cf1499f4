worker_test = executable(
  'worker_test',
  'channel_test.cpp',
  'kernel_table_test.cpp',
  'runtime_server_test.cpp',
  dependencies: [test_main_dep, worker_dep],
  kwargs: test_program,
)
test('worker', worker_test)
