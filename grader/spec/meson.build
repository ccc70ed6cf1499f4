spec_dep = declare_dependency(
  link_with: static_library(
    'spec',
    'assignment.cpp',
    'assignment_file.cpp',
    'course.cpp',
    'expression.cpp',
    'settings.cpp',
    dependencies: [system_dep, dependency('tomlplusplus', include_type: 'system')],
  ),
  dependencies: system_dep,
)
