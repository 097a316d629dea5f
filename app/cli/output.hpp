#pragma once

#include "cli/job_flags.hpp"
#include "cli/report.hpp"
#include "core/moved.hpp"
