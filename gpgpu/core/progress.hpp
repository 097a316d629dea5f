#pragma once

#include "core/moved.hpp"
#include "runnel/monitor.hpp"
