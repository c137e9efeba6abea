#include "flat/handles.h"

#include "base/lock.h"
#include "base/text.h"

#include <string.h>

#define MAX_HANDLES 65536

static GMutex lock;
static GHashTable *table; /* from each object's own `handle` */
static int last_handle;
static char *orphan_error_text;

gboolean
gg_flat_publish (GgFlatObject *object, int *handle, GError **error)
{
  g_mutex_lock (&lock);
  if (table == NULL)
    table = g_hash_table_new (g_int_hash, g_int_equal);
  gboolean has_room = g_hash_table_size (table) < MAX_HANDLES && last_handle < G_MAXINT;
  if (has_room) {
    *handle = object->handle = ++last_handle;
    g_hash_table_insert (table, &object->handle, object);
  }
  g_mutex_unlock (&lock);

  if (!has_room)
    gg_flat_unref (object);
  return has_room ||
         gg_fail (error, GG_ERROR_LIMIT, "%d handles are open; close some", MAX_HANDLES);
}

gboolean
gg_flat_withdraw (GgFlatObject *object)
{
  g_mutex_lock (&lock);
  gboolean was_there = g_hash_table_remove (table, &object->handle);
  g_mutex_unlock (&lock);

  if (was_there)
    gg_flat_unref (object);
  return was_there;
}

static const char *
name_kind (GgFlatKind kinds)
{
  return kinds & GG_FLAT_SESSION ? "session" : kinds & GG_FLAT_BUFFER ? "buffer" : "rig";
}

gpointer
gg_flat_find (int handle, GgFlatKind kinds, GError **error)
{
  GG_HOLD (&lock);
  GgFlatObject *object = table != NULL ? g_hash_table_lookup (table, &handle) : NULL;

  if (object != NULL && (object->kind & kinds) != 0)
    return g_atomic_rc_box_acquire (object);
  if (object == NULL) {
    gg_set_error (error, GG_FLAT_BAD_HANDLE, "Handle %d %s", handle,
                  handle > 0 && handle <= last_handle ? "has been closed" : "was never opened");
    return NULL;
  }
  /* The caller will ask this handle for the text. */
  g_free (object->error_text);
  object->error_text = g_strdup_printf ("Handle %d is a %s, not a %s", handle,
                                        name_kind (object->kind), name_kind (kinds));
  gg_set_error (error, GG_FLAT_BAD_HANDLE, "%s", object->error_text);
  return NULL;
}

static void
clear_object (gpointer data)
{
  GgFlatObject *object = data;

  object->clear (object);
  g_free (object->error_text);
}

void
gg_flat_unref (gpointer object)
{
  g_atomic_rc_box_release_full (object, clear_object);
}

GgFlatCall
gg_flat_begin (int handle, GgFlatKind kinds)
{
  GgFlatCall call = {0};
  call.object = gg_flat_find (handle, kinds, &call.error);
  return call;
}

int
gg_flat_end (GgFlatCall *call)
{
  int status = call->error != NULL ? call->error->code : 0;

  if (call->error != NULL) {
    GG_HOLD (&lock);
    char **place = call->object != NULL ? &call->object->error_text : &orphan_error_text;
    g_free (*place);
    *place = g_strdup (call->error->message);
  }
  g_clear_error (&call->error);
  g_clear_pointer (&call->object, gg_flat_unref);
  return status;
}

/* It leaves the texts alone, even when it fails itself. A closed handle has that of handle 0, so
 * that the usual reaction to a status needs no special case. */
int
gg_flat_get_error (int handle, char *text, int size)
{
  GG_HOLD (&lock);
  GgFlatObject *object = table != NULL ? g_hash_table_lookup (table, &handle) : NULL;

  if (text == NULL || size < 1)
    return GG_ERROR_INVALID;
  gg_flat_give_text (object != NULL ? object->error_text : orphan_error_text, text, size, NULL);
  return object != NULL || handle == 0 ? 0 : GG_FLAT_BAD_HANDLE;
}

gboolean
gg_flat_check_given (gconstpointer pointer, const char *name, GError **error)
{
  return pointer != NULL ||
         gg_fail (error, GG_ERROR_INVALID, "The argument \"%s\" is a null pointer", name);
}

gboolean
gg_flat_check_range (gint64 value, gint64 least, gint64 most, const char *name, GError **error)
{
  return (value >= least && value <= most) ||
         gg_fail (error, GG_ERROR_INVALID,
                  "The argument \"%s\" is %" G_GINT64_FORMAT ", not from %" G_GINT64_FORMAT
                  " to %" G_GINT64_FORMAT,
                  name, value, least, most);
}

gboolean
gg_flat_read_switch (const char *text, gboolean *value, GError **error)
{
  return gg_text_to_boolean (text, value) ||
         gg_fail (error, GG_ERROR_INVALID, "\"%s\" is neither on nor off", text);
}

gboolean
gg_flat_find_name (const char *name, const char *const *names, int *place, GError **error)
{
  if (!gg_flat_check_given (name, "name", error))
    return FALSE;
  if ((*place = gg_text_find (name, names)) >= 0)
    return TRUE;
  g_autofree char *list = g_strjoinv (", ", (char **) names);
  return gg_fail (error, GG_ERROR_INVALID, "\"%s\" is none of %s", name, list);
}

gboolean
gg_flat_give_text (const char *text, char *to, int size, GError **error)
{
  if (to == NULL || size < 1)
    return gg_fail (error, GG_ERROR_INVALID, "There is no room for the text");
  gsize length = g_strlcpy (to, text != NULL ? text : "", (gsize) size);
  return length < (gsize) size ||
         gg_fail (error, GG_ERROR_INVALID, "The text needs %zu bytes, but there are %d", length + 1,
                  size);
}
