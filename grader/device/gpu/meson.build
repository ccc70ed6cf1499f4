gpu_dep = declare_dependency(
  link_with: static_library(
    'gpu',
    'cards.cpp',
    'driver.cpp',
    'faults.cpp',
    'gpu.cpp',
    'instruments.cpp',
    'memory.cpp',
    dependencies: [device_dep, cuda_headers_dep, dl_dep],
  ),
  dependencies: [device_dep, dl_dep],
)

instruments_source = files('instruments.cu')
