optimised = ['-O3']
unoptimised = ['-Xcicc', '-O0']
emulator_test_ptx = []
foreach build, flags : {
  'costs': optimised,
  'execution': optimised,
  'faults': optimised,
  'faults.unoptimised': unoptimised,
  'hazards': optimised,
  'idioms': optimised,
  'idioms.unoptimised': unoptimised,
  'layout': optimised,
  'libraries': optimised,
  'narrow': optimised,
  'parallelism': optimised,
  'reach': optimised,
}
  name = build.split('.')[0]
  emulator_test_ptx += custom_target(
    build + '.ptx',
    output: build + '.ptx',
    # An absolute path, so that the line information starts with the folder that the tests give as the source root.
    command: [
      nvcc, '-std=c++17', flags, '-lineinfo', '-arch=compute_80', '-w', '-ptx',
      '-o', '@OUTPUT@', meson.current_source_dir() / 'kernels' / name + '.cu',
    ],
    depend_files: ['kernels' / name + '.cu', 'kernels/kernel.cuh'],
    build_by_default: false,
  )
endforeach

emulator_test = executable(
  'emulator_test',
  'card/forms.cpp',
  'card_test.cpp',
  'costs_test.cpp',
  'emulated_call.cpp',
  'execution_test.cpp',
  'faults_test.cpp',
  'hazards_test.cpp',
  'idioms_test.cpp',
  'layout_test.cpp',
  'memory_test.cpp',
  'narrow_test.cpp',
  'parallelism_test.cpp',
  'ptx_test.cpp',
  'reach_test.cpp',
  cpp_args: [
    '-DSOURCE_FOLDER="@0@"'.format(meson.current_source_dir()),
    '-DBUILD_FOLDER="@0@"'.format(meson.current_build_dir()),
  ],
  dependencies: [emulator_dep, report_dep, test_main_dep],
  override_options: ['optimization=0'],
  build_by_default: false,
)
test('emulator', emulator_test, depends: emulator_test_ptx, timeout: 120)

executable(
  'emulator_benchmark',
  meson.project_source_root() / 'benchmarks/emulator/matmul.cpp',
  dependencies: emulator_dep,
  build_by_default: false,
)
