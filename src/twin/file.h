/* What a twin is made from: a camera's GenICam description, and perhaps its registers. */
#pragma once

#include "genicam/description-file.h"
#include "sim/register-space.h"

typedef struct {
  char *xml;
  GgRegisters *registers; /* empty for a description alone */
} GgTwinFile;

/* Reads a twin file or XML, either of which may be packed by gzip or zip. Fails with GG_ERROR_IO,
 * GG_ERROR_LIMIT, GG_ERROR_INVALID, or GG_ERROR_UNSUPPORTED for a later version. */
GgTwinFile *gg_twin_file_read (const char *path, GError **error);
void gg_twin_file_free (GgTwinFile *file);

/* Fails with GG_ERROR_IO. */
gboolean gg_twin_file_write (const GgTwinFile *file, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgTwinFile, gg_twin_file_free)
