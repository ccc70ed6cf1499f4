build_deps = [result_dep, sandbox_dep, spec_dep]
build_dep = declare_dependency(
  link_with: static_library(
    'build',
    'builder.cpp',
    'cache.cpp',
    'configure.cpp',
    'diagnostics.cpp',
    'entry.cpp',
    'submission.cpp',
    'toolchain.cpp',
    dependencies: build_deps,
  ),
  dependencies: build_deps,
)
