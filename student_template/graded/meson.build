# The build that kgrade makes. It configures this once, with the runtime's sources under grader/, and builds the
# runtime. For each submission it then runs the Ninja file in an empty folder, beside entry.cu and submission/.
subdir('grader/runtime')

static_library(
  'runtime',
  runtime_sources,
  include_directories: 'grader',
  cpp_args: ['-O1', '-ffunction-sections', '-isystem', get_option('toolkit_headers')],
  install: true, # Makes the archive whole, not thin.
)

# kgrade places each so that it counts only where the compiler cannot have a library's own header.
stand_in_headers = '-Xcompiler=-isystem../src/graded/stand_ins/early,-idirafter../src/graded/stand_ins/late'

# kgrade writes the options that are the submission's own, such as its include folders.
own_flags = [stand_in_headers, '--options-file', 'options.txt']

# The host linker adds no CUDA runtime. The archive is named by its path, so that submissions do not rebuild it.
executable(
  'program',
  'entry.cu',
  cuda_args: submission_flags + own_flags + ['--keep', '-Xptxas=-v', '-MD', '-MF', 'includes.txt'],
  link_language: 'cpp',
  link_args: [
    '-Wl,@objects.txt',
    meson.current_build_dir() / 'libruntime.a',
    meson.get_external_property('cxx_library', []), # For a compiler that is not the system's.
    '-no-pie', # Return addresses then name source lines as they stand.
    '-pthread',
    '-Wl,' + ','.join(drop_main),
    '-Wl,--allow-multiple-definition', # A submission's own function stands in for the runtime's, whatever else is used.
    '-Wl,@unsupported.txt',
  ],
)

nvcc = meson.get_compiler('cuda').cmd_array()

# The same source in another way, such as unoptimised or for another card. kgrade writes the options that say how.
custom_target(
  input: 'entry.cu',
  output: 'variant',
  command: [nvcc, source_flags, own_flags, '--options-file', 'variant.txt', '@INPUT@', '-o', '@OUTPUT@'],
  build_always_stale: true,
)

# A further source of a program that has several. kgrade names it in the file, and its object in objects.txt.
custom_target(
  output: 'unit',
  command: [nvcc, submission_flags, own_flags, '--keep', '-c', '--options-file', 'unit.txt'],
  build_always_stale: true,
)

# PTX that kgrade has written, assembled under the same file of options.
custom_target(
  output: 'assembled',
  command: [nvcc, '--options-file', 'variant.txt', 'variant.ptx', '-o', '@OUTPUT@'],
  build_always_stale: true,
)
