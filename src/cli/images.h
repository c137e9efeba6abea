/* Between the library's images and image files. */
#pragma once

#include "cli/cli.h"
#include "image/file.h"

/* The host copy as a picture, which borrows its pixels. A raw payload is one row of bytes, unless
 * its format is one that image files hold as it is. */
GgPicture view_image (GgFrame *frame, GgImage *image);

/* Writes the first image of a frame that has a host copy. */
gboolean save_frame (GgFrame *frame, const char *path, GError **error);

/* Takes `size` bytes through a stream on `feed`, which this sets up and starts. */
GgFrame *process_once (GgStream *stream, GgFeed *feed, gconstpointer bytes, gsize size,
                       GError **error);
