/* Refusing a description that would crash or hang Aravis, which follows links without a bound. */
#pragma once

#include <arv.h>

/* `is_strict` also refuses categories that contain themselves, which do no harm in a camera that a
 * user cannot mend. Fails with GG_ERROR_INVALID. */
gboolean gg_description_check (ArvGc *genicam, gboolean is_strict, GError **error);

/* Aravis does not show what an index's pOffset names. This repeats each as a property that means
 * nothing in a register, so that the check follows it too. (transfer full) */
char *gg_description_expose_offsets (const char *xml, gsize size);
