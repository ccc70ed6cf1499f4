system_deps = [base_dep, dependency('libxxhash', include_type: 'system'), dependency('threads'), dependency('iconv')]
system_dep = declare_dependency(
  link_with: static_library(
    'system',
    'descriptor.cpp',
    'digest.cpp',
    'encoding.cpp',
    'error.cpp',
    'files.cpp',
    'health.cpp',
    'installation.cpp',
    'text.cpp',
    dependencies: system_deps,
  ),
  dependencies: system_deps,
)
