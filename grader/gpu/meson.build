gpu_deps = [device_dep, dl_dep]
gpu_dep = declare_dependency(
  link_with: static_library(
    'gpu',
    'addresses.cpp',
    'cards.cpp',
    'cold_timer.cpp',
    'driver.cpp',
    'event_timer.cpp',
    'faults.cpp',
    'gpu.cpp',
    'instruments.cpp',
    'memory.cpp',
    'operation_queue.cpp',
    'plain_variables.cpp',
    dependencies: [gpu_deps, cuda_headers_dep],
  ),
  dependencies: gpu_deps,
)

instruments_source = files('instruments.cu')
