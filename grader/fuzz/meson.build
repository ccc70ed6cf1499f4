# Each target takes only the sources that it reaches. Without -Dfuzz=true they are listed for clang-tidy, but not built.
fuzz_targets = {
  'csv': [files('csv.cpp'), [csv_dep]],
  'expression': [files('expression.cpp', '../spec/expression.cpp'), [system_dep]],
  'kernel_table': [files('kernel_table.cpp'), [device_dep]],
  'libwb': [
    files('libwb.cpp', '../dataset/array.cpp', '../dataset/libwb_text.cpp', '../dataset/number_text.cpp'),
    [system_dep],
  ],
  'protocol': [
    files(
      'protocol.cpp',
      '../worker/attendant.cpp',
      '../worker/attendant_kernels.cpp',
      '../worker/attendant_memory.cpp',
      '../worker/holdings.cpp',
      '../worker/launch_rules.cpp',
      '../worker/trouble.cpp',
    ),
    [device_dep],
  ],
  'ptx': [files('../tests/emulator/fuzz_ptx.cpp'), [emulator_dep]],
}

foreach name, parts : fuzz_targets
  if get_option('fuzz')
    executable('fuzz-' + name, parts[0], dependencies: parts[1], link_args: '-fsanitize=fuzzer')
  else
    static_library('fuzz-' + name, parts[0][0], dependencies: parts[1], build_by_default: false)
  endif
endforeach
