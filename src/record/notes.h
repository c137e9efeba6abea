/* The marks and notes that an application has put on frames. */
#pragma once

#include <glib.h>

#define GG_MAX_NOTE_BYTES 4096

/* Ids alone repeat after a camera's reset. */
typedef struct {
  guint64 id;
  gint64 host_time_ns;
  char *text; /* NULL for a mark */
} GgNote;

/* (transfer full) */
char *gg_notes_make_header (void);

/* Replaces the contents of `row`. */
void gg_note_make_row (const GgNote *note, GString *row);

typedef struct {
  GArray *notes;
  GStringChunk *texts;
  guint64 n_damaged;
} GgNotes;

void gg_notes_init (GgNotes *notes);
void gg_notes_clear (GgNotes *notes);

/* Adds a file's rows. No frame depends on them, so what cannot be read is only counted. */
void gg_notes_read (GgNotes *notes, int fd);
void gg_notes_sort (GgNotes *notes);

/* Those of one frame, in the order in which they were made. Needs them sorted. */
const GgNote *gg_notes_find (const GgNotes *notes, guint64 id, gint64 host_time_ns, guint *count);
