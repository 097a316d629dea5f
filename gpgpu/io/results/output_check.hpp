#pragma once

#include "core/moved.hpp"
#include "runnel/output.hpp"
