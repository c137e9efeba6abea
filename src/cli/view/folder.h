/* What a request may touch: files in one folder, and no code. */
#pragma once

#include "cli/cli.h"

typedef struct {
  char *path; /* absolute, and without links */
  /* Pipeline words that the command line or its set-up gave. They may name anything. */
  GHashTable *trusted_words;
} Folder;

gboolean open_folder (Folder *folder, const char *path, GError **error);
void clear_folder (Folder *folder);

/* For a pipeline of the command line's. Returns it with absolute paths. (transfer full) */
char *trust_pipeline (Folder *folder, const char *text, GError **error);

/* For one of a request's, whose paths start from the folder. Returns it with absolute ones, unless
 * it would load code or read outside. (transfer full) */
char *admit_pipeline (const Folder *folder, const char *text, GError **error);

/* The way back, for showing it. (transfer full) */
char *shorten_pipeline (const Folder *folder, const char *text);

/* The absolute path of a request's file, which need not exist. (transfer full) */
char *admit_path (const Folder *folder, const char *name, GError **error);

/* A new path in the folder, such as NAME-dark-TIME.npy; `kind` may be NULL. (transfer full) */
char *make_timed_path (const Folder *folder, const char *name, const char *kind,
                       const char *ending);
