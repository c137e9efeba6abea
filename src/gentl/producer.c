#include "gentl/producer.h"

#include "base/error.h"
#include "base/lock.h"
#include "base/text.h"
#include "platform/files.h"
#include "platform/system.h"

#include <errno.h>
#include <string.h>

/* Guards the list, and is held while one is opened or closed. */
static GMutex producers_lock;
static GSList *producers;

char *
gg_producer_explain (const GgProducer *producer, GgGcStatus status)
{
  char text[512] = "";
  gsize size = sizeof text - 1;
  GgGcStatus last = GG_GC_SUCCESS;

  if (producer->call.GCGetLastError == NULL ||
      producer->call.GCGetLastError (&last, text, &size) != GG_GC_SUCCESS || last != status)
    text[0] = '\0';
  g_autofree char *printable = gg_text_make_printable (text);
  return g_strdup_printf ("GenTL error %d%s%s", status, text[0] != '\0' ? ": " : "", printable);
}

gboolean
gg_producer_check (const GgProducer *producer, GgGcStatus status, const char *call, GError **error)
{
  if (status == GG_GC_SUCCESS)
    return TRUE;
  g_autofree char *cause = gg_producer_explain (producer, status);
  if (status == GG_GC_RESOURCE_IN_USE || status == GG_GC_ACCESS_DENIED || status == GG_GC_BUSY)
    return gg_fail (error, GG_ERROR_BUSY,
                    "%s: another program or library is using it; close that first (%s)", call,
                    cause);
  return gg_fail (error, GG_ERROR_CAMERA, "%s failed (%s)", call, cause);
}

static gboolean
find_function (gpointer library, const char *name, gboolean is_required, gpointer place,
               GError **error)
{
  gpointer function = gg_library_find (library, name);

  memcpy (place, &function, sizeof function);
  return function != NULL || !is_required ||
         gg_fail (error, GG_ERROR_INVALID, "It is no GenTL producer: it lacks the function %s",
                  name);
}

static gboolean
check_file (const char *path, GError **error)
{
  /* Opening a pipe would wait for good. */
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return gg_fail (error, GG_ERROR_INVALID, "It is no file; name a producer's .cti file");

  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  GgLibraryFlaw flaw =
      file != NULL ? gg_library_find_flaw ((const guint8 *) g_mapped_file_get_contents (file),
                                           g_mapped_file_get_length (file))
                   : GG_LIBRARY_UNSUSPECTED;

  if (flaw == GG_LIBRARY_FOR_32_BITS)
    return gg_fail (error, GG_ERROR_INVALID,
                    "It is a 32-bit library; use the vendor's 64-bit producer");
  return flaw != GG_LIBRARY_CUT_SHORT ||
         gg_fail (error, GG_ERROR_INVALID, "It is cut short; install the producer again");
}

static gboolean
load (GgProducer *producer, GError **error)
{
  g_autofree char *complaint = NULL;
  gpointer library = gg_library_load (producer->path, &complaint);

  if (library == NULL) {
    g_autofree char *cause = gg_text_make_printable (complaint);
    return gg_fail (error, GG_ERROR_INVALID, "It cannot be loaded as a GenTL producer (%s)", cause);
  }
#define FIND(name, is_required, parameters)                                                        \
  find_function (library, #name, is_required, &producer->call.name, error) &&
  gboolean ok = GG_GC_FUNCTIONS (FIND) TRUE;
#undef FIND
  return ok;
}

static gboolean
initialise (GgProducer *producer, GError **error)
{
  GgGcStatus status = producer->call.GCInitLib ();

  /* Another library in the process may have left it initialised. */
  producer->has_initialised = status == GG_GC_SUCCESS;
  if (status != GG_GC_RESOURCE_IN_USE && !gg_producer_check (producer, status, "GCInitLib", error))
    return FALSE;
  GgGcHandle system = NULL;
  if (!gg_producer_check (producer, producer->call.TLOpen (&system), "TLOpen", error))
    return FALSE;
  producer->system = system;
  return TRUE;
}

static void
free_producer (GgProducer *producer)
{
  GHashTableIter iter;
  gpointer interface = NULL;

  g_hash_table_iter_init (&iter, producer->interfaces);
  while (g_hash_table_iter_next (&iter, NULL, &interface))
    producer->call.IFClose (interface);
  if (producer->system != NULL)
    producer->call.TLClose (producer->system);
  if (producer->has_initialised)
    producer->call.GCCloseLib ();
  g_hash_table_unref (producer->interfaces);
  g_mutex_clear (&producer->lock);
  g_free (producer->path);
  g_free (producer);
}

GgProducer *
gg_producer_open (const char *path, GError **error)
{
  /* With a bare name, the loader would search the system's folders. */
  char *whole = gg_resolve_path (path);

  if (whole == NULL) {
    gg_set_error (error, GG_ERROR_NOT_FOUND, "Cannot open the GenTL producer \"%s\": %s", path,
                  g_strerror (errno));
    return NULL;
  }
  GG_HOLD (&producers_lock);
  for (GSList *at = producers; at != NULL; at = at->next) {
    GgProducer *known = at->data;
    if (g_str_equal (known->path, whole)) {
      g_free (whole);
      known->refs++;
      return known;
    }
  }

  GgProducer *producer = g_new (GgProducer, 1);
  *producer =
      (GgProducer){.path = whole,
                   .refs = 1,
                   .interfaces = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL)};
  g_mutex_init (&producer->lock);
  if (!check_file (whole, error) || !load (producer, error) || !initialise (producer, error)) {
    gg_prefix_error (error, "%s: ", path);
    free_producer (producer);
    return NULL;
  }
  producers = g_slist_prepend (producers, producer);
  return producer;
}

GgProducer *
gg_producer_ref (GgProducer *producer)
{
  GG_HOLD (&producers_lock);
  producer->refs++;
  return producer;
}

void
gg_producer_unref (GgProducer *producer)
{
  GG_HOLD (&producers_lock);

  if (--producer->refs > 0)
    return;
  producers = g_slist_remove (producers, producer);
  free_producer (producer);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
add_folder (GPtrArray *paths, const char *folder)
{
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; files != NULL && (name = g_dir_read_name (files)) != NULL;) {
    g_autofree char *lower = g_ascii_strdown (name, -1),
                    *path = g_build_filename (folder, name, NULL);
    char *whole = g_str_has_suffix (lower, ".cti") ? gg_resolve_path (path) : NULL;

    if (whole != NULL)
      g_ptr_array_add (found, whole);
  }
  g_ptr_array_sort (found, compare_paths);
  for (guint i = 0; i < found->len; i++)
    if (!g_ptr_array_find_with_equal_func (paths, found->pdata[i], g_str_equal, NULL))
      g_ptr_array_add (paths, g_strdup (found->pdata[i]));
}

/* Installers leave empty entries there, which must not stand for the current folder. */
GStrv
gg_list_producer_paths (void)
{
  const char *variable = gg_get_trusted_variable ("GENICAM_GENTL64_PATH");
  g_auto (GStrv) folders =
      g_strsplit (variable != NULL ? variable : "", G_SEARCHPATH_SEPARATOR_S, 0);
  GPtrArray *paths = g_ptr_array_new ();

  for (char **folder = folders; *folder != NULL; folder++)
    if (**folder != '\0')
      add_folder (paths, *folder);
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}
