#pragma once

#include "problem/provenance.hpp"
