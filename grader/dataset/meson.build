dataset_deps = [build_dep, dependency('hdf5', language: 'c', include_type: 'system'), dl_dep]
dataset_dep = declare_dependency(
  link_with: static_library(
    'dataset',
    'array.cpp',
    'crash_guard.cpp',
    'dataset.cpp',
    'dataset_file.cpp',
    'hdf5.cpp',
    'libwb_text.cpp',
    'lzf.cpp',
    'number_text.cpp',
    'oracle.cpp',
    dependencies: dataset_deps,
  ),
  dependencies: dataset_deps,
)
