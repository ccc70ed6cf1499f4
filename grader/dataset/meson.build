dataset_deps = [spec_dep]
dataset_dep = declare_dependency(
  link_with: static_library(
    'dataset',
    'dataset_file.cpp',
    'hdf5.cpp',
    'infer_sizes.cpp',
    'input_recipes.cpp',
    'libwb_text.cpp',
    'lzf.cpp',
    dependencies: [
      dataset_deps,
      dependency('hdf5', language: 'c', include_type: 'system'),
      dependency('liblzf', include_type: 'system'),
    ],
  ),
  dependencies: dataset_deps,
)
