worker_test = executable(
  'worker_test',
  'card_loan_test.cpp',
  'channel_test.cpp',
  'kernel_table_test.cpp',
  'runtime_server_test.cpp',
  'stream_order_test.cpp',
  dependencies: [test_main_dep, worker_dep],
  kwargs: test_program,
)
test('worker', worker_test)

runtime_test = executable(
  'runtime_test',
  'launches_test.cpp',
  'long_host_code_test.cpp',
  'managed_memory_test.cpp',
  'properties_test.cpp',
  'streams_test.cpp',
  dependencies: [fixture_dep, judge_dep, cuda_headers_dep],
  kwargs: test_program,
)
test('runtime', runtime_test, kwargs: on_emulator)
test('runtime on the GPU', runtime_test, kwargs: on_gpu)
