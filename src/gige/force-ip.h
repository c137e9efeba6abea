/* Giving a GigE Vision camera another address. */
#pragma once

#include "gige/discovery.h"

/* As IP/PREFIX: an address in the subnet of the camera's interface that neither this host nor any
 * of `cameras` has. NULL if there is none. (transfer full) */
char *gg_gige_suggest_address (const GgSighting *camera, const GArray *cameras);

/* Whether the text is IP/PREFIX, with an address that a camera could have. */
gboolean gg_gige_check_target (const char *target, GError **error);

/* Broadcasts on the camera's interface. `cameras` are all that were found. */
gboolean gg_gige_move (const GgSighting *camera, const GArray *cameras, const char *target,
                       gboolean is_persistent, gboolean is_forced, GError **error);
