clues_deps = [compile_dep]
clues_dep = declare_dependency(
  link_with: static_library(
    'clues',
    'accesses.cpp',
    'calls.cpp',
    'clues.cpp',
    'code.cpp',
    'compiler.cpp',
    'host_calls.cpp',
    'launches.cpp',
    'libraries.cpp',
    'operands.cpp',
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
