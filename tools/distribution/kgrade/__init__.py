"""kgrade is the program bin/kgrade in this folder. Python only starts it."""
