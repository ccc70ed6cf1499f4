orders_dep = declare_dependency(
  link_with: static_library('orders', 'orders.cpp', dependencies: [result_dep, json_dep], override_options: ['optimization=1']),
  dependencies: result_dep,
)

attendant_dep = declare_dependency(
  link_with: static_library(
    'attendant',
    'attendant.cpp',
    'attendant_kernels.cpp',
    'attendant_memory.cpp',
    'holdings.cpp',
    'launch_rules.cpp',
    'trouble.cpp',
    dependencies: device_dep,
  ),
  dependencies: [device_dep, orders_dep],
)

worker_main = files('main.cpp')
