/* The answer to a request for a picture. */
#pragma once

#include "cli/view/server.h"

/* Of the pipeline called `name`. The request may give `area` (x, y, width and height in that
 * output's pixels), `probe` (x and y) and `clipping`. */
gboolean answer_with_picture (Request *request, GgFrame *frame, const char *name, GError **error);
