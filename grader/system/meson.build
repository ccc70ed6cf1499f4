system_deps = [base_dep, dependency('threads')]
system_dep = declare_dependency(
  link_with: static_library(
    'system',
    'csv.cpp',
    'descriptor.cpp',
    'digest.cpp',
    'encoding.cpp',
    'error.cpp',
    'files.cpp',
    'health.cpp',
    'installation.cpp',
    'page.cpp',
    'progress.cpp',
    'text.cpp',
    dependencies: [system_deps, dependency('libxxhash', include_type: 'system'), dependency('iconv')],
  ),
  dependencies: system_deps,
)
