worker_deps = [device_dep]
worker_dep = declare_dependency(
  link_with: static_library(
    'worker',
    'allocation_table.cpp',
    'host_fault.cpp',
    'launch_rules.cpp',
    'orders.cpp',
    'runtime_server.cpp',
    'runtime_server_kernels.cpp',
    'runtime_server_memory.cpp',
    dependencies: [worker_deps, json_dep],
  ),
  dependencies: worker_deps,
)

worker_main = files('main.cpp')
