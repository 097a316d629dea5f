#pragma once

#include "core/moved.hpp"
#include "runnel/match_io.hpp"
