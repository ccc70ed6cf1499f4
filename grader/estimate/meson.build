estimate_deps = [device_dep]
estimate_dep = declare_dependency(
  link_with: static_library(
    'estimate',
    'arithmetic_units.cpp',
    'atomics.cpp',
    'estimate.cpp',
    'l1_cache.cpp',
    'l2_cache.cpp',
    'latency.cpp',
    'local_memory.cpp',
    'memory_units.cpp',
    'overlap.cpp',
    'remedies.cpp',
    'residency.cpp',
    'traits.cpp',
    'transfers.cpp',
    'waves.cpp',
    dependencies: estimate_deps,
  ),
  dependencies: estimate_deps,
)
