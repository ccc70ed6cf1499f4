report_deps = [analysis_dep]
report_dep = declare_dependency(
  link_with: static_library(
    'report',
    'error_picture.cpp',
    'markup.cpp',
    'speed_advice.cpp',
    'table.cpp',
    'terminal.cpp',
    'words.cpp',
    'words/accesses.cpp',
    'words/building.cpp',
    'words/card.cpp',
    'words/host.cpp',
    'words/names.cpp',
    'words/ordering.cpp',
    'words/outputs.cpp',
    'words/runtime_calls.cpp',
    'words/stopped_kernels.cpp',
    dependencies: report_deps,
  ),
  dependencies: report_deps,
)
