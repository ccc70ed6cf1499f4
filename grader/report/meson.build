report_dep = declare_dependency(
  link_with: static_library('report', 'page.cpp', 'speed_advice.cpp', 'terminal.cpp', dependencies: result_dep),
  dependencies: result_dep,
)
