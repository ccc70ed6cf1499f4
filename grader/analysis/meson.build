analysis_deps = [estimate_dep, judge_dep]
analysis_dep = declare_dependency(
  link_with: static_library(
    'analysis',
    'diagnosis.cpp',
    'error_map.cpp',
    'estimated_speed.cpp',
    'explain.cpp',
    'line_costs.cpp',
    'output_diff.cpp',
    'rearranged.cpp',
    'reference_times.cpp',
    'rival_formulas.cpp',
    'speed_advice.cpp',
    'speed_guide.cpp',
    'speed_outlook.cpp',
    'speed_record.cpp',
    'unwritten_patterns.cpp',
    dependencies: analysis_deps,
  ),
  dependencies: analysis_deps,
)
