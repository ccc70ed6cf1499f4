report_test = executable(
  'report_test',
  'card_file_test.cpp',
  'changes_test.cpp',
  'explain_test.cpp',
  'output_kinds_test.cpp',
  'page_test.cpp',
  'record_test.cpp',
  'score_test.cpp',
  'speed_advice_test.cpp',
  'view_test.cpp',
  'words_test.cpp',
  dependencies: fixture_dep,
  kwargs: test_program,
)

test('reports', report_test)
test('layers', find_program('layers_test.sh'), args: meson.project_source_root() / '.ci/layers.py')
test('browser', find_program('browser_test.py'), args: kgrade, kwargs: on_emulator)
