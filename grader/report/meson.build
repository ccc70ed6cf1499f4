report_deps = [analysis_dep]
report_dep = declare_dependency(
  link_with: static_library(
    'report',
    'markup.cpp',
    'speed_advice.cpp',
    'table.cpp',
    'terminal.cpp',
    dependencies: report_deps,
  ),
  dependencies: report_deps,
)
