/* Setting errors in one expression. */
#pragma once

#include <gpugrab/error.h>

/* Sets a GG_ERROR and is FALSE, so that a check can end in `return gg_fail (...)`. */
#define gg_fail(error, code, ...) (g_set_error (error, GG_ERROR, code, __VA_ARGS__), FALSE)
