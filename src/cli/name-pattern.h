/* The names of --out, with places for a frame's number, id, time and camera. */
#pragma once

#include "cli/replays.h"

typedef struct NamePattern NamePattern;

/* Which camera's frames they are. */
typedef struct {
  int index; /* among several, or -1 */
  const char *name;
} NamedCamera;

/* Where the pattern has no {camera}, the index goes in front of the file's name. */
NamePattern *name_pattern_new (const char *text, const NamedCamera *camera, GError **error);
void name_pattern_free (NamePattern *pattern);

/* Whether each frame gets a name of its own. */
gboolean name_pattern_varies (const NamePattern *pattern);

/* Whether files can be made there. */
gboolean name_pattern_check_place (const NamePattern *pattern, GError **error);

/* For frames in their order, or for NULL. Returns: (transfer full). */
char *name_pattern_fill (NamePattern *pattern, GgFrame *frame, guint64 number);

/* Makes the folders of that name, if the pattern has a place in them. */
gboolean name_pattern_make_folders (const NamePattern *pattern, const char *path, GError **error);

/* For each OpenSource, a name that is safe in a path and unlike the others. (transfer full) */
GStrv name_cameras (GArray *opened);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (NamePattern, name_pattern_free)
