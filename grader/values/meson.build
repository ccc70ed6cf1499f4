values_deps = [system_dep]
values_dep = declare_dependency(
  link_with: static_library(
    'values',
    'array.cpp',
    'number_text.cpp',
    'rounding.cpp',
    dependencies: values_deps,
    override_options: inner_loops,
  ),
  dependencies: values_deps,
)
