author_cli_sources = files(
  'commands.cpp',
  'dataset_export.cpp',
  'dataset_generate.cpp',
  'dataset_import.cpp',
  'dataset_show.cpp',
  'dataset_verify.cpp',
  'handout.cpp',
  'new.cpp',
  'remark_printer.cpp',
  'validate.cpp',
)
