/* Files of a recording, with errors that name them. */
#pragma once

#include <glib.h>

/* From errno. Returns FALSE. */
gboolean gg_disk_blame (const char *path, GError **error);

gboolean gg_disk_write (int fd, const char *path, gconstpointer data, gsize size, GError **error);

/* A file that does not exist yet, with that text in it; or -1. */
int gg_disk_create (const char *path, const char *text, GError **error);

gboolean gg_disk_sync (const char *path, GError **error);

/* A new file is only found after a power cut if its folder has been synced too. */
void gg_disk_sync_folder (const char *path);

/* For reading, or -1. Only a plain file: a pipe of that name would block for good. */
int gg_disk_open (const char *path, GError **error);

/* A plain file's size, or -1. Not by g_stat(), whose struct differs between Windows's compilers. */
gint64 gg_disk_measure (const char *path);
