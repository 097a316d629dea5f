#pragma once

#include "core/moved.hpp"
#include "io/results/output_file.hpp"
#include "runnel/match_io.hpp"
