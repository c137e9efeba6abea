/* GgTwin: the simulator's model behind a vendor's description. The twin keeps the description's
 * registers, and reads them as a client would to learn what the model is to do. */
#pragma once

#include "sim/model.h"

typedef struct GgTwin GgTwin;

/* Puts a twin in front of a new model, which then owns it. Fails as gg_twin_file_read() does. */
GgTwin *gg_twin_new (GgModel *model, const char *path, GError **error);

/* As those of sim/settings.h, for the description's features and the model's. */
gboolean gg_twin_set_text (GgTwin *twin, const char *name, const char *text, GError **error);
char *gg_twin_get_text (GgTwin *twin, const char *name, GError **error);
gboolean gg_twin_get_kind (GgTwin *twin, const char *name, GgFeatureKind *kind, GError **error);
