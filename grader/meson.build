compiler = meson.get_compiler('cpp')

if get_option('fuzz')
  assert(compiler.get_id() == 'clang', 'libFuzzer comes with clang: set CXX=clang++')
  add_project_arguments('-fsanitize=fuzzer-no-link,address,undefined', '-fno-sanitize-recover=all', '-g1', language: 'cpp')
  add_project_link_arguments('-fsanitize=address,undefined', language: 'cpp')
endif

fmt_dep = dependency('fmt', include_type: 'system')
if fmt_dep.version().version_compare('>=12')
  # Its core.h no longer declares fmt::format.
  fmt_dep = declare_dependency(dependencies: fmt_dep, compile_args: '-DFMT_DEPRECATED_HEAVY_CORE')
endif
dl_dep = dependency('dl')
json_dep = dependency('nlohmann_json', include_type: 'system')
base_dep = declare_dependency(include_directories: include_directories('.'), dependencies: fmt_dep)

# kgrade takes only headers from the toolkit, and loads the driver at run time.
cuda_root = fs.parent(fs.parent(run_command('readlink', '-f', nvcc.full_path(), check: true).stdout().strip()))
cuda_include = ''
foreach place : ['include', 'targets/x86_64-linux/include', 'targets/sbsa-linux/include', '/usr/include']
  if cuda_include == '' and fs.is_file(cuda_root / place / 'cuda.h')
    cuda_include = cuda_root / place
  endif
endforeach
assert(cuda_include != '', 'The CUDA toolkit at @0@ has no cuda.h'.format(cuda_root))
cuda_headers_dep = declare_dependency(compile_args: cuda_include == '/usr/include' ? [] : ['-isystem' + cuda_include])

# In the order of layers.txt.
subdir('system')
subdir('sandbox')
subdir('values')
subdir('protocol')
subdir('ptx')
subdir('runtime')
subdir('spec')
subdir('result')
subdir('dataset')
subdir('compile')
subdir('clues')
subdir('problem')
subdir('device')
subdir('emulator')
subdir('gpu')
subdir('estimate')
subdir('worker')
subdir('execution')
subdir('judge')
subdir('analysis')
subdir('report')
subdir('classroom')
subdir('tuning')
subdir('author')
subdir('platforms')
subdir('cli')
subdir('fuzz')

# The runtime is compiled on the grading machine, against its toolkit. This target shows it to editors and linters.
static_library(
  'runtime',
  runtime_sources,
  dependencies: [base_dep, cuda_headers_dep],
  override_options: ['cpp_std=c++17'],
  build_by_default: false,
)
