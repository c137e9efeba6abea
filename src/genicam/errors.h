/* Aravis's errors as gpugrab's. */
#pragma once

#include "base/error.h"

#include <arv.h>

/* Whether the camera did not answer. A refusal, even "access denied", is an answer. */
gboolean gg_arv_is_silence (const GError *cause);

/* TRUE if `cause` is NULL. Otherwise frees it and sets `error`, with `subject` in front:
 * GG_ERROR_CAMERA if the camera did not answer, and GG_ERROR_INVALID if it refused. */
gboolean gg_arv_ok (GError *cause, const char *subject, GError **error);
