cli_sources += files('commands.cpp')
cli_deps += speed_dep
