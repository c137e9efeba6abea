/* The model's features by name and as text, for whoever owns a simulator. */
#pragma once

#include "sim/model.h"

/* A NULL `text` runs a command. */
gboolean gg_model_set_text (GgModel *model, const char *name, const char *text, GError **error);
char *gg_model_get_text (const GgModel *model, const char *name, GError **error);
gboolean gg_model_get_kind (const char *name, GgFeatureKind *kind, GError **error);
