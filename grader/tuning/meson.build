tuning_deps = [gpu_dep, report_dep]
tuning_dep = declare_dependency(
  link_with: static_library(
    'tuning',
    'axes.cpp',
    'bench.cpp',
    'bench_report.cpp',
    'ceilings.cpp',
    'counts.cpp',
    'heat_map.cpp',
    'library.cpp',
    'macro_use.cpp',
    'native_card.cpp',
    'native_code.cpp',
    'native_solve.cpp',
    'preprocessor.cpp',
    'roofline.cpp',
    'serial.cpp',
    'sweep.cpp',
    'sweep_csv.cpp',
    'sweep_page.cpp',
    'sweep_report.cpp',
    'sweep_run.cpp',
    'sweep_view.cpp',
    'sweep_words.cpp',
    dependencies: [tuning_deps, cuda_headers_dep],
  ),
  dependencies: tuning_deps,
)

install_data('ceilings.cu', install_dir: data_folder / 'grader/tuning', install_tag: 'students')
