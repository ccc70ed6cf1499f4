survey_ptx = custom_target(
  'survey.ptx',
  output: 'survey.ptx',
  command: [
    nvcc, '-std=c++17', '-O3', '-lineinfo', '-arch=compute_80', '-w', '-ptx',
    '-o', '@OUTPUT@', meson.current_source_dir() / 'kernels/survey.cu',
  ],
  depend_files: ['kernels/survey.cu', '../emulator/kernels/kernel.cuh'],
  build_by_default: false,
)

timed_set_deps = [estimate_dep, judge_dep]
timed_set_dep = declare_dependency(
  link_with: static_library(
    'timed_set',
    'recount.cpp',
    'stored_counts.cpp',
    'timed_set.cpp',
    cpp_args: '-DPROJECT_FOLDER="@0@"'.format(meson.project_source_root()),
    dependencies: timed_set_deps,
    kwargs: test_program,
  ),
  dependencies: timed_set_deps,
)

estimate_test = executable(
  'estimate_test',
  '../emulator/emulated_call.cpp',
  'advice_test.cpp',
  'assembler_test.cpp',
  'model_test.cpp',
  'survey_test.cpp',
  'timed_set_test.cpp',
  cpp_args: [
    '-DSOURCE_FOLDER="@0@"'.format(meson.current_source_dir()),
    '-DBUILD_FOLDER="@0@"'.format(meson.current_build_dir()),
  ],
  dependencies: [timed_set_dep, emulator_dep, report_dep, test_main_dep],
  link_depends: survey_ptx,
  kwargs: test_program,
)
test('estimate', estimate_test, kwargs: on_emulator)

executable(
  'estimates',
  meson.project_source_root() / 'benchmarks/estimates/estimates.cpp',
  dependencies: timed_set_dep,
  kwargs: test_program,
)
