platforms_deps = [author_dep, classroom_dep]
platforms_dep = declare_dependency(
  link_with: static_library(
    'platforms',
    'autograder.cpp',
    'colab_notebook.cpp',
    'packing.cpp',
    'students_wheel.cpp',
    dependencies: [platforms_deps, json_dep],
  ),
  dependencies: platforms_deps,
)

install_subdir('scripts', install_dir: data_folder / 'grader/platforms', install_tag: 'students')
