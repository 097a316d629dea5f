#pragma once

#include "core/moved.hpp"
#include "runnel/io.hpp"
