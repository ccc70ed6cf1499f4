dataset_deps = [spec_dep]
dataset_dep = declare_dependency(
  link_with: static_library(
    'dataset',
    'dataset.cpp',
    'dataset_file.cpp',
    'hdf5.cpp',
    'libwb_text.cpp',
    'lzf.cpp',
    dependencies: [dataset_deps, dependency('hdf5', language: 'c', include_type: 'system')],
  ),
  dependencies: dataset_deps,
)
