# A handout's own build: for each assignment a test, and a plain program on the real CUDA runtime for NVIDIA's tools.
fs = import('fs')
if not fs.exists('generated/assignments.txt')
  error('This is the template. Make a project from it with: kgrade handout NAME --out DIR')
endif

found_kgrade = find_program('kgrade', required: false)
kgrade = found_kgrade.found() ? found_kgrade.full_path() : 'kgrade'

# nvcc says where it really is, which matters when a script starts it.
nvcc = meson.get_compiler('cuda').cmd_array()
steps = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true).stderr()
toolkit = fs.parent(steps.split('_HERE_=')[1].split('\n')[0])
header_flags = []
library_folders = []
foreach place : [toolkit, toolkit / 'targets/x86_64-linux', toolkit / 'targets/sbsa-linux']
  library_folders += [place / 'lib64', place / 'lib']
  if fs.is_file(place / 'include/cuda_runtime.h')
    header_flags = ['-isystem' + place / 'include']
    # assignments/compile_flags.txt sends clangd here.
    run_command('ln', '-sfn', place / 'include', meson.current_build_dir() / 'toolkit-headers', check: true)
  endif
endforeach

# The host compiler links, since nvcc refuses the LDFLAGS that conda and clusters set.
cudart = meson.get_compiler('cpp').find_library('cudart_static', dirs: library_folders)
link_flags = ['-pthread', '-Wl,--no-as-needed', '-ldl', '-lrt', '-Wl,' + ','.join(drop_main)]

# Inputs that no recipe makes come from kgrade.
places = ['-DKGRADE_PROGRAM="@0@"'.format(kgrade), '-DKGRADE_COURSE="@0@"'.format(meson.project_source_root())]
driver = static_library('driver', 'main.cpp', cpp_args: ['-O2'] + header_flags + places)

debug_flags = ['-G', '-Xcompiler=-g']
foreach flag : submission_flags
  if flag not in ['-O3', '-lineinfo']
    debug_flags += flag
  endif
endforeach

foreach name : fs.read('generated/assignments.txt').split()
  description = static_library(name + '-spec', 'generated' / name + '.cpp')
  originals = []
  if fs.exists('generated' / name + '_supplied.txt')
    originals = custom_target(
      output: name + '_originals.h',
      command: ['sh', files('require_originals.sh'), meson.project_source_root(), name, '@OUTPUT@'],
      build_always_stale: true,
    )
  endif
  # There is no entry for the function where the stub is a libwb program.
  has_function = fs.exists('generated' / name + '_entry.cu')
  foreach ending, flags : {'': submission_flags, '-debug': debug_flags}
    program = {
      'cuda_args': flags,
      'include_directories': include_directories('libwb'),
      'dependencies': cudart,
      'link_language': 'cpp',
      'link_args': link_flags,
    }
    if has_function
      objects = [driver.extract_all_objects(recursive: false), description.extract_all_objects(recursive: false)]
      executable(name + ending, 'generated' / name + '_entry.cu', originals, objects: objects, kwargs: program)
    endif
    if fs.exists('generated' / name + '_libwb.cu')
      executable(
        name + (has_function ? '-libwb' : '') + ending,
        'generated' / name + '_libwb.cu',
        originals,
        build_by_default: not has_function,
        kwargs: program,
      )
    endif
  endforeach
  check = {
    'args': [kgrade, 'check', '-a', name],
    'workdir': meson.project_source_root(),
    'timeout': 0, # kgrade keeps its own limits.
    'is_parallel': false,
  }
  if meson.version().version_compare('>=0.62.0')
    test(name, find_program('env'), verbose: true, kwargs: check)
  else
    test(name, find_program('env'), kwargs: check)
  endif
endforeach
