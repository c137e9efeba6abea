/* For loops that should become vector code. */
#pragma once

/* Before a loop whose turns do not depend on each other. */
#ifdef __clang__
#define GG_INDEPENDENT
#else
#define GG_INDEPENDENT _Pragma ("GCC ivdep")
#endif

/* Compiles a function for AVX2 as well, and lets the loader choose. Only ELF has such clones.
 * Sanitizers start after that choice, and fail on it. */
#if defined(__x86_64__) && defined(__ELF__) && !defined(__SANITIZE_ADDRESS__) &&                   \
    !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define GG_CLONED __attribute__ ((target_clones ("avx2", "default")))
#else
#define GG_CLONED
#endif
