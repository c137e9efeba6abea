#include "pipeline/stages.h"

#include "base/error.h"
#include "base/lock.h"
#include "base/path.h"
#include "platform/system.h"

#include <string.h>

static GMutex lock;
static GList *registered;

static GgStageKind *
new_kind (const char *name, GgStageSetupFunc setup, gpointer user_data, GDestroyNotify destroy)
{
  GgStageKind *kind = g_atomic_rc_box_new (GgStageKind);
  *kind = (GgStageKind){g_intern_string (name), setup, user_data, destroy};
  return kind;
}

static void
clear_kind (gpointer data)
{
  GgStageKind *kind = data;
  if (kind->destroy != NULL)
    kind->destroy (kind->user_data);
}

void
gg_stage_kind_unref (GgStageKind *kind)
{
  g_atomic_rc_box_release_full (kind, clear_kind);
}

static GgStageKind *
look_up (const char *name)
{
  for (GList *at = registered; at != NULL; at = at->next)
    if (gg_stage_kind_is_called (at->data, name))
      return at->data;
  return NULL;
}

gboolean
gg_stage_register (const char *name, GgStageSetupFunc setup, gpointer user_data,
                   GDestroyNotify destroy, GError **error)
{
  g_return_val_if_fail (name != NULL, FALSE);
  if (name[0] == '\0' || name[strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-")] != '\0')
    return gg_fail (error, GG_ERROR_INVALID,
                    "A stage's name has letters, digits, '_' and '-', unlike \"%s\"", name);

  g_mutex_lock (&lock);
  GgStageKind *previous = look_up (name);
  registered = g_list_remove (registered, previous);
  if (setup != NULL)
    registered = g_list_append (registered, new_kind (name, setup, user_data, destroy));
  g_mutex_unlock (&lock);
  g_clear_pointer (&previous, gg_stage_kind_unref);
  return TRUE;
}

static GgStageKind *
find_registered (const char *name, GError **error)
{
  GG_HOLD (&lock);
  GgStageKind *kind = look_up (name);
  if (kind != NULL)
    return g_atomic_rc_box_acquire (kind);

  g_autoptr (GString) names = g_string_new (registered == NULL ? " none" : "");
  for (GList *at = registered; at != NULL; at = at->next)
    g_string_append_printf (names, " %s", ((GgStageKind *) at->data)->name);
  gg_set_error (error, GG_ERROR_NOT_FOUND,
                "No stage is called \"%s\" (this program has registered%s); one in a library is "
                "stage=LIBRARY:SYMBOL",
                name, names->str);
  return NULL;
}

static GgStageKind *
load (const char *path, const char *symbol, GError **error)
{
  g_autofree char *cause = NULL;
  gpointer library = gg_library_load (path, &cause);
  GgStageSetupFunc setup = NULL;

  if (library == NULL) {
    gg_set_error (
        error, GG_ERROR_NOT_FOUND, "Cannot load the stage %s: %s%s", symbol, cause,
        gg_path_has_folder (path) ? "" : "; begin with ./ for a library in the current folder");
    return NULL;
  }
  *(gpointer *) &setup = gg_library_find (library, symbol);
  if (setup == NULL) {
    gg_set_error (error, GG_ERROR_NOT_FOUND,
                  "%s has no symbol \"%s\"; in C++ and CUDA, declare it extern \"C\"", path,
                  symbol);
    return NULL;
  }
  return new_kind (symbol, setup, NULL, NULL);
}

GgStageKind *
gg_stage_kind_find (const char *text, GError **error)
{
  const char *colon = strrchr (text, ':');

  if (text[0] == '\0' || colon == text || (colon != NULL && colon[1] == '\0')) {
    gg_set_error (error, GG_ERROR_INVALID,
                  "Bad pipeline value stage=%s: expected NAME or LIBRARY:SYMBOL", text);
    return NULL;
  }
  if (colon == NULL)
    return find_registered (text, error);
  g_autofree char *path = g_strndup (text, (gsize) (colon - text));
  return load (path, colon + 1, error);
}
