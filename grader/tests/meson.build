doctest_dep = dependency('doctest', include_type: 'system')
test_main_dep = declare_dependency(
  link_with: static_library('test_main', 'main.cpp', dependencies: doctest_dep, override_options: ['optimization=0']),
  dependencies: [doctest_dep, base_dep],
  compile_args: ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS'],
)

subdir('emulator')
