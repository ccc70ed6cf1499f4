ptx_deps = [system_dep]
ptx_dep = declare_dependency(
  link_with: static_library(
    'ptx',
    'lexer.cpp',
    'operands.cpp',
    'parser.cpp',
    dependencies: ptx_deps,
  ),
  dependencies: ptx_deps,
)
