#pragma once

/// Marks a function whose plain loops the compiler vectorises, so that it is built for AVX2 as well
/// as for the baseline. The loader picks one.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define RUNNEL_WIDE_LOOP __attribute__((target_clones("avx2", "default")))
#else
#define RUNNEL_WIDE_LOOP
#endif
