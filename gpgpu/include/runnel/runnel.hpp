// The whole public API. Whatever is in runnel::detail is not part of it.
#pragma once

#include "runnel/array.hpp"
#include "runnel/context.hpp"
#include "runnel/error.hpp"
#include "runnel/graph.hpp"
#include "runnel/host.hpp"
#include "runnel/io.hpp"
#include "runnel/job.hpp"
#include "runnel/kernel.hpp"
#include "runnel/mat4.hpp"
#include "runnel/match.hpp"
#include "runnel/match_io.hpp"
#include "runnel/matrix.hpp"
#include "runnel/monitor.hpp"
#include "runnel/output.hpp"
#include "runnel/shortest_paths.hpp"
#include "runnel/stream.hpp"
