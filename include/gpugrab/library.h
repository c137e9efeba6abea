/* What belongs to the whole process. */
#pragma once

#include <gpugrab/types.h>

G_BEGIN_DECLS

/* The version of the loaded library, such as "0.2.0". */
GG_API const char *gg_get_version (void);

/* The most page-locked memory that all streams together may hold: a quarter of RAM unless set.
 * Setting 0 restores that default. Memory already held is not given back. */
GG_API void gg_set_pinning_budget_bytes (guint64 bytes);
GG_API guint64 gg_get_pinning_budget_bytes (void);

/* How much of the budget is in use. The CPU backend's source buffers count as well. */
GG_API guint64 gg_get_pinned_bytes (void);

/* Stopping and the last unref leave slow work (closing cameras, freeing GPU memory) to clean-up
 * threads. This blocks until they are idle, which takes seconds if a camera has died. exit() waits
 * for them too, for at most two seconds. Once a stage has overrun its time limit, this call gives
 * up after that long as well. Do not call it from a stage's functions. */
GG_API void gg_wait_for_cleanup (void);

/* These free a string, an array of strings or an error that gpugrab has handed out, as g_free(),
 * g_strfreev() and g_error_free() do, for a program that does not link GLib. They take NULL. */
GG_API void gg_free (gpointer memory);
GG_API void gg_free_strings (char **strings);
GG_API void gg_free_error (GError *failure);

G_END_DECLS
