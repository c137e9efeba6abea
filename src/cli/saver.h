/* Where one camera's frames go under --out: each to a numbered file, the last one to a plain name,
 * or their mean. */
#pragma once

#include "cli/cli.h"

typedef struct Saver Saver;

/* `camera` is the camera's place among several, which goes in front of the file's name, or -1. */
Saver *saver_new (const char *pattern, int camera, gboolean average, GError **error);
void saver_free (Saver *saver);

/* Files are written on other threads, so a failure may be that of an earlier frame. */
gboolean saver_add (Saver *saver, GgFrame *frame, guint64 number, GError **error);

/* Writes what is left, and says what was saved. */
gboolean saver_finish (Saver *saver, GError **error);
