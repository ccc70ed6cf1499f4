project(
  'kgrade',
  'c', # Meson 1.0's HDF5 lookup needs C enabled.
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  # Each library is compiled as one unit, since most of a file's time goes to headers and templates that all share.
  # Private names must therefore differ within a library. -Dunity=off gives editors a command for each file.
  # Most of kgrade waits for compilers and workers, and -O1 compiles a quarter sooner than -O2. The libraries that
  # compute ask for `inner_loops`.
  default_options: [
    'cpp_std=c++20',
    'warning_level=2',
    'optimization=1',
    'debug=false',
    'unity=on',
    'unity_size=100',
  ],
)

inner_loops = ['optimization=2']

# Datasets and the emulator must give the same bits on every machine, so the compiler may not fuse a*b+c.
add_project_arguments('-ffp-contract=off', '-Wshadow', '-Wno-missing-field-initializers', language: 'cpp')

fs = import('fs')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc')
# What is on PATH may be a script that starts the real one, and the headers lie beside that.
nvcc_says = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: false).stderr().split('_HERE_=')
if nvcc_says.length() > 1 and run_command('grep', '-qI', '^#!', nvcc.full_path(), check: false).returncode() == 0
  nvcc = find_program(nvcc_says[1].split('\n')[0] / 'nvcc')
endif

# share/kgrade mirrors the checkout. `meson install --tags students` leaves out what is tagged 'staff'.
data_folder = 'share/kgrade'

subdir('grader')

# The programs are declared here so that they land at the top of the build folder.
# An installed kgrade finds its files from its own place, so these folders are fixed under the prefix.
helper_folder = 'libexec/kgrade'
# The wheel and the pack have libraries in lib/kgrade. The older kind of search path serves the libraries' own libraries too.
packable = ['-Wl,--disable-new-dtags']
kgrade = executable(
  'kgrade',
  cli_sources,
  cpp_args: '-DKGRADE_VERSION="@0@"'.format(meson.project_version()),
  link_args: packable,
  dependencies: cli_deps,
  install: true,
  install_dir: 'bin',
  install_rpath: '$ORIGIN/../lib/kgrade',
  install_tag: 'students',
)
worker = executable(
  'kgrade-worker',
  worker_main,
  dependencies: [emulator_dep, gpu_dep, worker_dep],
  link_args: packable,
  install: true,
  install_dir: helper_folder,
  install_rpath: '$ORIGIN/../../lib/kgrade',
  install_tag: 'students',
)
kgrade_programs = [kgrade, worker]

# kgrade's own kernels are compiled on the grading machine, for its card. This target holds them to nvcc's warnings.
custom_target(
  input: instruments_source,
  output: 'kgrade-instruments.fatbin',
  depfile: 'kgrade-instruments.d',
  command: [
    nvcc,
    ['-std=c++17', '-O3', '-fatbin', '-arch=sm_80', '-Werror=all-warnings'],
    ['-I@SOURCE_ROOT@/grader', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
  ],
  build_by_default: get_option('tests'),
)

# For a build folder outside the checkout.
configure_file(output: 'source-folder', command: ['echo', meson.project_source_root()], capture: true)

students_files = ['LICENSE', 'README.md']
# By what they may have, so that a file which nobody thought of stays with the staff.
students_files += run_command(
  'find', 'assignments', 'reference', '-maxdepth', '2',
  ['(', '-name', 'assignment.toml', '-o', '-name', 'README.md', '-o', '-name', 'kernel.cu'],
  ['-o', '-name', 'oracle.cpp', '-o', '-name', 'library.cu', '-o', '-name', 'library.toml', ')'],
  check: true,
).stdout().strip().split('\n')
if fs.exists('course.toml')
  students_files += 'course.toml'
endif
install_data(students_files, rename: students_files, install_dir: data_folder, install_tag: 'students')
# What is compiled on the grading machine.
foreach folder : ['grader/gpu', 'grader/protocol', 'grader/runtime', 'grader/values']
  install_subdir(folder, install_dir: data_folder / 'grader', install_tag: 'students')
endforeach
foreach folder : ['datasets', 'docs', 'student_template']
  install_subdir(folder, install_dir: data_folder, install_tag: 'students')
endforeach
foreach folder : ['assignments', 'reference']
  install_subdir(folder, install_dir: data_folder, install_tag: 'staff')
endforeach
install_subdir('examples', exclude_files: 'semester/course.secret', install_dir: data_folder, install_tag: 'staff')

if get_option('tests')
  subdir('grader/tests')
endif
