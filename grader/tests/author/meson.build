authoring_test = executable(
  'authoring_test',
  'agreement_test.cpp',
  'dataset_tool_test.cpp',
  'editor_test.cpp',
  'element_files_test.cpp',
  'guide_test.cpp',
  'handout_test.cpp',
  'hdf5_test.cpp',
  'install_test.cpp',
  'soundness_test.cpp',
  'staff_files_test.cpp',
  'text_formats_test.cpp',
  'validate_test.cpp',
  dependencies: [fixture_dep, author_dep, hdf5_dep],
  kwargs: test_program,
)

foreach suite : ['text formats', 'dataset tool', 'validating', 'handouts', 'argument types', 'authoring guide', 'installing']
  test(suite, authoring_test, args: '--test-suite=' + suite, kwargs: on_emulator)
endforeach
test('argument types on the GPU', authoring_test, args: '--test-suite=argument types', kwargs: on_gpu)
# The longest starts first, so that no core idles at the end.
test('shipped assignments are sound', authoring_test, args: '--test-suite=shipped', priority: 1, kwargs: on_emulator)

# Exit status 77 shows a suite as skipped.
skip_unless = 'eval "$0" >/dev/null || exit 77; exec "$@"'
foreach suite, need : {'libwb data': 'test -d "$DATA"', 'clangd': 'command -v clangd'}
  test(
    suite,
    find_program('sh'),
    args: ['-c', skip_unless, need, authoring_test, '--test-suite=' + suite],
    env: {'DATA': meson.project_source_root() / '../shared/libwb-data'},
    kwargs: on_emulator,
  )
endforeach
