author_deps = [report_dep]
author_dep = declare_dependency(
  link_with: static_library(
    'author',
    'datasets/agreement.cpp',
    'datasets/audit.cpp',
    'datasets/generate.cpp',
    'datasets/import.cpp',
    'datasets/reference_solution.cpp',
    'datasets/summary.cpp',
    'handout/assignment_files.cpp',
    'handout/handout.cpp',
    'handout/native_source.cpp',
    'handout/project_files.cpp',
    'handout/readme.cpp',
    'handout/rehearsal.cpp',
    'scaffold.cpp',
    'text_files/csv_array.cpp',
    'text_files/layout.cpp',
    'text_files/reading.cpp',
    'text_files/writing.cpp',
    'validation/example_solutions.cpp',
    'validation/mirror.cpp',
    'validation/validate.cpp',
    'validation/weak_inputs.cpp',
    'validation/weak_outputs.cpp',
    'validation/weak_shapes.cpp',
    'validation/weakness.cpp',
    dependencies: author_deps,
  ),
  dependencies: author_deps,
)

install_subdir('assignment_template', install_dir: data_folder / 'grader/author', install_tag: 'students')
