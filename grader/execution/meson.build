execution_deps = [problem_dep, worker_dep]
execution_dep = declare_dependency(
  link_with: static_library(
    'execution',
    'card_file.cpp',
    'card_turn.cpp',
    'commands.cpp',
    'grading_card.cpp',
    'hardware.cpp',
    'machine.cpp',
    'open_order.cpp',
    'own_run.cpp',
    'passed_streams.cpp',
    'printed_output.cpp',
    'process_session.cpp',
    'solve_caller.cpp',
    'worker_pool.cpp',
    dependencies: execution_deps,
  ),
  dependencies: execution_deps,
)

install_subdir('cards', install_dir: data_folder / 'grader/execution', install_tag: 'students')
