spec_deps = [values_dep]
spec_dep = declare_dependency(
  link_with: static_library(
    'spec',
    'argument_entries.cpp',
    'assignment.cpp',
    'assignment_file.cpp',
    'case_entry.cpp',
    'course.cpp',
    'expression.cpp',
    'lab.cpp',
    'libwb_entries.cpp',
    'measured_spec.cpp',
    'settings.cpp',
    'source_keys.cpp',
    'spec_reading.cpp',
    dependencies: [spec_deps, dependency('tomlplusplus', include_type: 'system')],
  ),
  dependencies: spec_deps,
)
