author_dep = declare_dependency(
  link_with: static_library('author', 'generate.cpp', dependencies: judge_dep),
  dependencies: judge_dep,
)
