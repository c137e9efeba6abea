/* Between images and image files. It uses the public API alone, as the command line has it too. */
#pragma once

#include "image/file.h"

#include <gpugrab/types.h>

/* The host copy as a picture, which borrows its pixels. A raw payload is one row of bytes, unless
 * its format is one that image files hold as it is. A stack's images lie below each other. */
GgPicture gg_image_view (GgFrame *frame, GgImage *image);

/* Makes that picture what a file of this name gets. Returns: (transfer full) (nullable): its
 * pixels, if they had to change. */
gpointer gg_image_fit_to_file (GgImage *image, const char *path, GgPicture *picture);
