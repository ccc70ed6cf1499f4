device_dep = declare_dependency(
  link_with: static_library('device', 'kernel_table.cpp', 'limits.cpp', dependencies: system_dep),
  dependencies: system_dep,
)

subdir('emulator')
subdir('gpu')
