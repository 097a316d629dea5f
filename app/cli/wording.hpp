#pragma once

#include "common/wording.hpp"
#include "core/moved.hpp"
