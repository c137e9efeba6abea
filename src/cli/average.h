/* The mean of many exposures, for dark and flat frames. */
#pragma once

#include "cli/cli.h"
#include "image/picture.h"

typedef struct Average Average;

Average *average_new (void);
void average_free (Average *average);
gboolean average_add (Average *average, const GgPicture *picture, GError **error);

/* .npy keeps the fractions, as floats; other files get the frames' own type. */
gboolean average_save (const Average *average, const char *path, GError **error);
