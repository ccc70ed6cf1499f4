pages_sources = files(
  'class_page.cpp',
  'class_summary.cpp',
  'concerns.cpp',
  'dossier.cpp',
  'feedback_html.cpp',
  'feedback_text.cpp',
  'grades_table.cpp',
  'publish.cpp',
)
