ptx_deps = [system_dep]
ptx_dep = declare_dependency(
  link_with: static_library(
    'ptx',
    'canonical_form.cpp',
    'declarations.cpp',
    'lexer.cpp',
    'merge.cpp',
    'operands.cpp',
    'outline.cpp',
    'parser.cpp',
    'syntax.cpp',
    dependencies: ptx_deps,
  ),
  dependencies: ptx_deps,
)
