cli_sources += files('commands.cpp')
