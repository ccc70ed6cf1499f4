sandbox_deps = [system_dep]
sandbox_dep = declare_dependency(
  link_with: static_library(
    'sandbox',
    'call_filter.cpp',
    'child.cpp',
    'confinement.cpp',
    'file_rules.cpp',
    'lasting_child.cpp',
    'libraries.cpp',
    'limits.cpp',
    'private_root.cpp',
    'process_start.cpp',
    'root_plan.cpp',
    dependencies: [sandbox_deps, dependency('libseccomp', include_type: 'system')],
  ),
  dependencies: sandbox_deps,
)
