#pragma once

#include "analysis/speed_guide.hpp"
#include "report/words/speed_guide.hpp"
#include "result/score.hpp"
