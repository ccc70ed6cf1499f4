compiler = meson.get_compiler('cpp')
compiler.has_header('Random123/philox.h', required: true)

fmt_dep = dependency('fmt', include_type: 'system')
base_dep = declare_dependency(include_directories: include_directories('.'), dependencies: fmt_dep)

subdir('device/emulator')
