/* Temporary folders within --folder. */
#pragma once

#include <glib.h>

/* With room for that much. (transfer full) */
char *make_folder (gsize bytes, GError **error);
void remove_folder (const char *folder);
