worker_deps = [device_dep]
worker_dep = declare_dependency(
  link_with: static_library(
    'worker',
    'allocation_table.cpp',
    'array_tracer.cpp',
    'card_loan.cpp',
    'channel.cpp',
    'host_arrays.cpp',
    'host_fault.cpp',
    'launch_rules.cpp',
    'program_socket.cpp',
    'runtime_server.cpp',
    'runtime_server_host_arrays.cpp',
    'runtime_server_kernels.cpp',
    'runtime_server_memory.cpp',
    'runtime_server_mirrors.cpp',
    'runtime_server_streams.cpp',
    'scramble.cpp',
    'stream_order.cpp',
    dependencies: worker_deps,
  ),
  dependencies: worker_deps,
)

# Only these need the emulator and the GPU's code, so kgrade itself does not link them.
worker_main = files('main.cpp', 'worker.cpp')
