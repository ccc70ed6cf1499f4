protocol_deps = [base_dep]
protocol_dep = declare_dependency(
  link_with: static_library(
    'protocol',
    'limits.cpp',
    dependencies: protocol_deps,
  ),
  dependencies: protocol_deps,
)
