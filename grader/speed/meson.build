speed_deps = [judge_dep, report_dep, gpu_dep, csv_dep]
speed_dep = declare_dependency(
  link_with: static_library(
    'speed',
    'axes.cpp',
    'bench.cpp',
    'bench_report.cpp',
    'counts.cpp',
    'heat_map.cpp',
    'library.cpp',
    'macro_use.cpp',
    'native.cpp',
    'roofline.cpp',
    'serial.cpp',
    'stopwatch.cpp',
    'sweep.cpp',
    'sweep_csv.cpp',
    'sweep_page.cpp',
    'sweep_report.cpp',
    'sweep_table.cpp',
    'table.cpp',
    'track.cpp',
    dependencies: [speed_deps, cuda_headers_dep],
    override_options: ['optimization=0'], # It only waits for compilers and the card, and builds in half the time so.
  ),
  dependencies: speed_deps,
)

install_data('ceilings.cu', install_dir: 'share/kgrade/grader/speed', install_tag: 'students')
