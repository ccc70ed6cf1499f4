author_deps = [report_dep]
author_dep = declare_dependency(
  link_with: static_library(
    'author',
    'audit.cpp',
    'csv_array.cpp',
    'example_solutions.cpp',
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
  ),
  dependencies: author_deps,
)

install_subdir('assignment_template', install_dir: data_folder / 'grader/author', install_tag: 'students')
