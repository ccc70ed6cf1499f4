result_deps = [spec_dep]
result_dep = declare_dependency(
  link_with: static_library(
    'result',
    'finding.cpp',
    'finding_json.cpp',
    'order.cpp',
    'result_json.cpp',
    'score.cpp',
    'story_json.cpp',
    'traced_case_json.cpp',
    dependencies: [result_deps, json_dep],
  ),
  dependencies: result_deps,
)
