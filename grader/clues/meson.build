clues_deps = [compile_dep]
clues_dep = declare_dependency(
  link_with: static_library(
    'clues',
    'accesses.cpp',
    'clues.cpp',
    'code.cpp',
    'compiler.cpp',
    'host_calls.cpp',
    'launches.cpp',
    'ordering.cpp',
    'outline.cpp',
    'pointers.cpp',
    'scene.cpp',
    'statements.cpp',
    'unset_values.cpp',
    dependencies: clues_deps,
  ),
  dependencies: clues_deps,
)
