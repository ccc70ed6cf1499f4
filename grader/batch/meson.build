csv_dep = declare_dependency(link_with: static_library('csv', 'csv.cpp', dependencies: system_dep), dependencies: system_dep)
