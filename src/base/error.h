/* Setting errors. Their text often quotes a file, a camera or a user, so these make it printable.
 */
#pragma once

#include <gpugrab/error.h>

void gg_set_error (GError **error, int code, const char *format, ...) G_GNUC_PRINTF (3, 4);
void gg_prefix_error (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* FALSE, so that a check can end in `return gg_fail (...)`. */
#define gg_fail(error, code, ...) (gg_set_error (error, code, __VA_ARGS__), FALSE)
