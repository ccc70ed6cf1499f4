# Without -Dfuzz=true the targets are listed for clang-tidy, but not built.
fuzz_targets = {
  'csv': [files('csv.cpp'), [system_dep]],
  'expression': [files('expression.cpp'), [spec_dep]],
  'kernel_table': [files('kernel_table.cpp'), [device_dep]],
  'libwb': [files('libwb.cpp'), [dataset_dep]],
  'protocol': [files('protocol.cpp'), [worker_dep]],
  'ptx': [files('../tests/emulator/fuzz_ptx.cpp'), [emulator_dep]],
}

foreach name, parts : fuzz_targets
  if get_option('fuzz')
    executable('fuzz-' + name, parts[0], dependencies: parts[1], link_args: '-fsanitize=fuzzer')
  else
    static_library('fuzz-' + name, parts[0][0], dependencies: parts[1], build_by_default: false)
  endif
endforeach
