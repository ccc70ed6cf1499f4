project(
  'kgrade',
  'c', # Meson 1.0's HDF5 lookup needs C enabled.
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false'],
)

# Datasets and the emulator must give the same bits on every machine, so the compiler may not fuse a*b+c.
add_project_arguments('-ffp-contract=off', '-Wshadow', '-Wno-missing-field-initializers', language: 'cpp')

fs = import('fs')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc')

subdir('grader')

# The programs are declared here so that they land at the top of the build folder.
helper_folder = get_option('libexecdir') / 'kgrade'
kgrade = executable(
  'kgrade',
  cli_sources,
  cpp_args: '-DKGRADE_VERSION="@0@"'.format(meson.project_version()),
  link_with: options_library,
  dependencies: cli_deps,
  install: true,
)
worker = executable(
  'kgrade-worker',
  worker_main,
  dependencies: [attendant_dep, emulator_dep, gpu_dep],
  install: true,
  install_dir: helper_folder,
)
instruments = custom_target(
  input: instruments_source,
  output: 'kgrade-instruments.fatbin',
  depfile: 'kgrade-instruments.d',
  command: [
    nvcc,
    ['-std=c++17', '-O3', '-fatbin', '-arch=all-major', '-Wno-deprecated-gpu-targets', '-Werror=all-warnings'],
    ['-I@SOURCE_ROOT@/grader', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
  ],
  install: true,
  install_dir: helper_folder,
)
kgrade_programs = [kgrade, worker, instruments]

# For a build folder outside the checkout.
configure_file(output: 'source-folder', command: ['echo', meson.project_source_root()], capture: true)

subdir('grader/tests')
