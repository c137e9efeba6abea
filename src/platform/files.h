/* Files by descriptor, for read(), write(), lseek() and close(). They are binary, no child process
 * inherits them, and they can be renamed or removed while they are open. */
#pragma once

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

/* These return -1 on failure. A pipe does not block the first; the second overwrites nothing. */
int gg_open_to_read (const char *path);
int gg_create_file (const char *path);

/* They may move the descriptor's own position. */
gssize gg_read_at (int fd, gpointer bytes, gsize size, guint64 offset);
gssize gg_write_at (int fd, gconstpointer bytes, gsize size, guint64 offset);

gboolean gg_truncate (int fd, guint64 size);

/* They return when the data would survive a power cut. The path may be a folder's. */
gboolean gg_sync_data (int fd);
gboolean gg_sync_path (const char *path);

/* Hints for the system's cache. A size of 0 means the rest of the file. */
void gg_expect_sequential_reads (int fd);
void gg_begin_writeback (int fd, guint64 offset, guint64 size);
void gg_drop_cached (int fd, guint64 offset, guint64 size);

/* The one absolute path of a file that exists, or NULL. (transfer full) */
char *gg_resolve_path (const char *path);
