doctest_dep = dependency('doctest', include_type: 'system')
test_main_dep = declare_dependency(
  link_with: static_library('test_main', 'main.cpp', dependencies: [doctest_dep, dl_dep], override_options: ['optimization=0']),
  dependencies: [doctest_dep, base_dep],
  compile_args: ['-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS'],
)

fixture_dep = declare_dependency(
  link_with: static_library(
    'fixture',
    'fixture.cpp',
    dependencies: [test_main_dep, report_dep],
    override_options: ['optimization=0'],
  ),
  include_directories: '.',
  dependencies: [test_main_dep, report_dep],
)

test_program = {'override_options': ['optimization=0'], 'build_by_default': false}
on_emulator = {'depends': kgrade_programs, 'timeout': 900}
on_gpu = on_emulator + {'env': {'KGRADE_TEST_DEVICE': 'gpu'}, 'suite': 'gpu'}

subdir('system')
subdir('compile')
subdir('problem')
subdir('worker')
subdir('judge')
subdir('report')
subdir('clues')
subdir('core')
subdir('security')
subdir('libwb')
subdir('emulator')
subdir('estimate')
subdir('classroom')
subdir('author')
subdir('platforms')
subdir('tuning')
subdir('release')
subdir('generated')
