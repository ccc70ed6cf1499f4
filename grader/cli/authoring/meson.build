cli_sources += files('commands.cpp', 'dataset.cpp')
cli_deps += author_dep
