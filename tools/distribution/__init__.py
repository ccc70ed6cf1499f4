"""Makes the copies of kgrade that are given out: a build, then a tree that needs only glibc, then an archive of it."""
