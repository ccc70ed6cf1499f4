author_cli_sources = files(
  'commands.cpp',
  'dataset_exchange.cpp',
  'dataset_generate.cpp',
  'dataset_inspect.cpp',
  'handout.cpp',
  'new.cpp',
  'validate.cpp',
)
