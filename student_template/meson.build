project(
  'submission',
  'cpp',
  meson_version: '>=0.61.0', # Ubuntu 22.04's.
  # Meson's debug types would add -G, which changes the device code and its speed.
  default_options: ['buildtype=plain', 'warning_level=0', 'cpp_std=c++17', 'b_colorout=never'],
)
# Named above, nvcc would be tried a second time, as the build machine's compiler. Each try takes seconds.
add_languages('cuda', native: false)

architecture = get_option('architecture')
if architecture == 'auto'
  architecture = '80'
  smi = find_program('nvidia-smi', '/usr/lib/wsl/lib/nvidia-smi', required: false)
  if smi.found()
    asked = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
    if asked.returncode() == 0 and asked.stdout().contains('.')
      architecture = asked.stdout().split()[0].replace('.', '')
    endif
  endif
endif

# Every build of a submission uses these, whether it is graded or run under a debugger.
source_flags = [
  '-std=c++17',
  '-O3',
  '-lineinfo',
  '-Wno-deprecated-gpu-targets',
  '-Xcompiler=-gdwarf-4', # With version 5, addr2line 2.40 misnames the file of the first function.
  '-Xcompiler=-g1,-ffunction-sections,-fdata-sections,-fno-optimize-sibling-calls,-fno-strict-aliasing',
]
machine_code_flag = '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
submission_flags = source_flags + machine_code_flag

# Together these drop a leftover `main` and whatever only it calls.
drop_main = ['--wrap=main', '--gc-sections']

if get_option('graded')
  subdir('graded')
else
  subdir('native')
endif
