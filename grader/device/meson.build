device_deps = [protocol_dep, ptx_dep, result_dep]
device_dep = declare_dependency(
  link_with: static_library(
    'device',
    'kernel_table.cpp',
    'timed_runs.cpp',
    dependencies: device_deps,
  ),
  dependencies: device_deps,
)
