# They run once, so compiling them with optimisation would cost more than it saves.
cli_deps += declare_dependency(
  link_with: static_library(
    'authoring_commands',
    'commands.cpp',
    'dataset_exchange.cpp',
    'dataset_generate.cpp',
    'dataset_inspect.cpp',
    'handout.cpp',
    'new.cpp',
    'validate.cpp',
    dependencies: author_dep,
    link_with: options_library,
    override_options: ['optimization=0'],
  ),
  dependencies: author_dep,
)
