values_deps = [system_dep]
values_dep = declare_dependency(
  link_with: static_library(
    'values',
    'array.cpp',
    'number_text.cpp',
    dependencies: values_deps,
  ),
  dependencies: values_deps,
)
