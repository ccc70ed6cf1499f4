cli_sources += files('commands.cpp', 'export.cpp', 'grade.cpp', 'report.cpp', 'shard.cpp', 'show.cpp')
cli_deps += batch_dep
