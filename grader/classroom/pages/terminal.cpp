#include "classroom/pages/class_summary.cpp"
#include "classroom/pages/concerns.cpp"
#include "classroom/pages/dossier.cpp"
#include "classroom/pages/grades_table.cpp"
