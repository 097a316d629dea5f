#pragma once

#include "cli/parser.hpp"
#include "core/moved.hpp"
