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

subdir('grader')
subdir('grader/tests')
