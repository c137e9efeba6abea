/* Where one camera's frames go under --out: each to a file of its own, the last one to a plain
 * name, their mean, or all to standard output. */
#pragma once

#include "cli/name-pattern.h"

typedef struct Saver Saver;

static inline gboolean
is_standard_output (const char *out)
{
  return g_strcmp0 (out, "-") == 0;
}

/* The first image of a frame that has a host copy, as a .raw file has it. */
gboolean write_to_standard_output (GgFrame *frame, GError **error);

Saver *saver_new (const char *pattern, const NamedCamera *camera, gboolean average, GError **error);
void saver_free (Saver *saver);

/* Files are written on other threads, so a failure may be that of an earlier frame. It is
 * GG_ERROR_END_OF_STREAM if the reader of standard output has had enough. */
gboolean saver_add (Saver *saver, GgFrame *frame, guint64 number, GError **error);

/* Writes what is left, and says what was saved. */
gboolean saver_finish (Saver *saver, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Saver, saver_free)
