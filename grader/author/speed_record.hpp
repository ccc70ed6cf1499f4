#pragma once

#include "analysis/speed_record.hpp"
