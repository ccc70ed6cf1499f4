pages_sources = files(
  'class_page.cpp',
  'feedback_html.cpp',
  'feedback_text.cpp',
  'publish.cpp',
  'terminal.cpp',
)
