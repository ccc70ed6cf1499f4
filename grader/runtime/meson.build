# student_template reads this file too, and builds the copy that submissions are linked with. kgrade's own build only
# holds the sources to its warnings.
runtime_sources = files(
  'errors.cpp',
  'file_calls.cpp',
  'host_arrays.cpp',
  'kernels.cpp',
  'link.cpp',
  'managed_memory.cpp',
  'memory.cpp',
  'mirror.cpp',
  'mirrors.cpp',
  'page_faults.cpp',
  'properties.cpp',
  'property_fields.cpp',
  'start.cpp',
  'streams.cpp',
  'volumes.cpp',
)
