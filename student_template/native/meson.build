# A handout's own build: for each assignment a test, and a plain program on the real CUDA runtime for NVIDIA's tools.
fs = import('fs')
if not fs.exists('generated/assignments.txt')
  error('This is the template. Make a project from it with: kgrade handout NAME --out DIR')
endif

found_kgrade = find_program('kgrade', required: false)
kgrade = found_kgrade.found() ? found_kgrade.full_path() : 'kgrade'

nvcc = find_program(meson.get_compiler('cuda').cmd_array()[-1]).full_path()
toolkit = fs.parent(fs.parent(run_command('readlink', '-f', nvcc, check: true).stdout().strip()))
headers = '/usr/include'
foreach place : ['include', 'targets/x86_64-linux/include', 'targets/sbsa-linux/include']
  if fs.is_file(toolkit / place / 'cuda_runtime.h')
    headers = toolkit / place
  endif
endforeach
header_flags = headers == '/usr/include' ? [] : ['-isystem' + headers]
if headers != '/usr/include'
  # assignments/compile_flags.txt sends clangd here.
  run_command('ln', '-sfn', headers, meson.current_build_dir() / 'toolkit-headers', check: true)
endif

driver = static_library('driver', 'main.cpp', cpp_args: ['-O2'] + header_flags)

link_flags = ['-Wno-deprecated-gpu-targets']
foreach flag : drop_main
  link_flags += '-Xlinker=' + flag
endforeach

debug_flags = ['-G', '-Xcompiler=-g']
foreach flag : submission_flags
  if flag not in ['-O3', '-lineinfo']
    debug_flags += flag
  endif
endforeach

foreach name : fs.read('generated/assignments.txt').split()
  description = static_library(name + '-spec', 'generated' / name + '.cpp')
  foreach ending, flags : {'': submission_flags, '-debug': debug_flags}
    executable(
      name + ending,
      'generated' / name + '_entry.cu',
      cuda_args: flags,
      objects: [driver.extract_all_objects(recursive: false), description.extract_all_objects(recursive: false)],
      link_args: link_flags,
    )
  endforeach
  test(
    name,
    find_program('env'),
    args: [kgrade, 'check', '-a', name],
    workdir: meson.project_source_root(),
    timeout: 0, # kgrade keeps its own limits.
    is_parallel: false,
    verbose: true,
  )
endforeach
