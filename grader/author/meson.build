author_deps = [judge_dep, report_dep, csv_dep]
author_dep = declare_dependency(
  link_with: static_library(
    'author',
    'audit.cpp',
    'csv_array.cpp',
    'exhibits.cpp',
    'generate.cpp',
    'handout.cpp',
    'import.cpp',
    'native_source.cpp',
    'parallel.cpp',
    'scaffold.cpp',
    'speed_guide.cpp',
    'speed_record.cpp',
    'student_files.cpp',
    'summary.cpp',
    'text_files.cpp',
    'validate.cpp',
    'weak_data.cpp',
    'weak_shapes.cpp',
    dependencies: author_deps,
    # Its time goes in the libraries that it calls, and this way it compiles in half the time.
    override_options: ['optimization=0'],
  ),
  dependencies: author_deps,
)
