/* What the text after stage= means: a registered function, or one in a shared library. */
#pragma once

#include <gpugrab/stage.h>

#define GG_MAX_STAGES 16

typedef struct {
  const char *name; /* interned */
  GgStageSetupFunc setup;
  gpointer user_data;
  GDestroyNotify destroy;
} GgStageKind;

/* Returns: (transfer full). */
GgStageKind *gg_stage_kind_find (const char *text, GError **error);
void gg_stage_kind_unref (GgStageKind *kind);

static inline gboolean
gg_stage_kind_is_called (const GgStageKind *kind, const char *name)
{
  return g_ascii_strcasecmp (kind->name, name) == 0;
}
