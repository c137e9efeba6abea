/* A producer's devices, and their names. */
#include "gentl/producer.h"

#include "base/error.h"
#include "base/lock.h"

#define DISCOVERY_MS 1000
#define MAX_ENTRIES 1024 /* of interfaces, and of devices on each */
#define TEXT_BYTES 1024

static void
clear_listing (gpointer data)
{
  GgGentlListing *listing = data;
  char *texts[] = {listing->interface_id, listing->id,        listing->vendor,    listing->model,
                   listing->serial,       listing->user_name, listing->link_type, listing->name};

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    g_free (texts[i]);
}

/* Empty if the producer does not say. */
static char *
ask_text (const GgProducer *producer, const GgGentlListing *listing, gint32 command)
{
  char text[TEXT_BYTES] = "";
  gsize size = sizeof text - 1;
  gint32 type = 0;

  return g_strdup (producer->call.IFGetDeviceInfo (listing->interface, listing->id, command, &type,
                                                   text, &size) == GG_GC_SUCCESS
                       ? text
                       : "");
}

static void
add_devices (const GgProducer *producer, const char *interface_id, GgGcHandle interface,
             GArray *listings)
{
  guint8 has_changed = 0;
  guint32 count = 0;

  producer->call.IFUpdateDeviceList (interface, &has_changed, DISCOVERY_MS);
  if (producer->call.IFGetNumDevices (interface, &count) != GG_GC_SUCCESS)
    return;
  for (guint32 i = 0; i < MIN (count, MAX_ENTRIES); i++) {
    char id[TEXT_BYTES] = "";
    gsize size = sizeof id - 1;
    GgGcAnswer access = GG_GC_NO_ANSWER;

    if (producer->call.IFGetDeviceID (interface, i, id, &size) != GG_GC_SUCCESS)
      continue;
    GgGentlListing listing = {
        .interface = interface, .interface_id = g_strdup (interface_id), .id = g_strdup (id)};
    listing.vendor = ask_text (producer, &listing, GG_GC_DEVICE_VENDOR);
    listing.model = ask_text (producer, &listing, GG_GC_DEVICE_MODEL);
    listing.serial = ask_text (producer, &listing, GG_GC_DEVICE_SERIAL);
    listing.user_name = ask_text (producer, &listing, GG_GC_DEVICE_USER_NAME);
    listing.link_type = ask_text (producer, &listing, GG_GC_DEVICE_LINK_TYPE);
    if (producer->call.IFGetDeviceInfo (interface, id, GG_GC_DEVICE_ACCESS_STATUS,
                                        GG_GC_INTO (access)) == GG_GC_SUCCESS)
      listing.access_status = (int) access.number;
    g_array_append_val (listings, listing);
  }
}

static GgGcHandle
open_interface (GgProducer *producer, const char *id)
{
  GgGcHandle interface = g_hash_table_lookup (producer->interfaces, id);

  if (interface != NULL)
    return interface;
  if (producer->call.TLOpenInterface (producer->system, id, &interface) != GG_GC_SUCCESS)
    return NULL;
  g_hash_table_insert (producer->interfaces, g_strdup (id), interface);
  return interface;
}

static gboolean
answers_to (const GgGentlListing *listing, const char *name, gboolean by_user_name)
{
  g_autofree char *path = g_strconcat (listing->interface_id, "/", listing->id, NULL);

  if (name[0] == '\0')
    return FALSE;
  if (by_user_name)
    return g_ascii_strcasecmp (name, listing->user_name) == 0;
  return g_ascii_strcasecmp (name, listing->id) == 0 ||
         g_ascii_strcasecmp (name, listing->serial) == 0 || g_ascii_strcasecmp (name, path) == 0;
}

static guint
count_named (const GArray *listings, const char *name, gboolean by_user_name,
             const GgGentlListing **last)
{
  guint count = 0;

  for (guint i = 0; i < listings->len; i++)
    if (answers_to (&g_array_index (listings, GgGentlListing, i), name, by_user_name)) {
      *last = &g_array_index (listings, GgGentlListing, i);
      count++;
    }
  return count;
}

/* An id need only be unique on its interface. */
static void
choose_names (GArray *listings)
{
  for (guint i = 0; i < listings->len; i++) {
    GgGentlListing *listing = &g_array_index (listings, GgGentlListing, i);
    const GgGentlListing *ignored = NULL;

    listing->name = count_named (listings, listing->id, FALSE, &ignored) == 1
                        ? g_strdup (listing->id)
                        : g_strconcat (listing->interface_id, "/", listing->id, NULL);
  }
}

GArray *
gg_producer_list_devices (GgProducer *producer, GError **error)
{
  GG_HOLD (&producer->lock);
  guint8 has_changed = 0;
  guint32 count = 0;

  producer->call.TLUpdateInterfaceList (producer->system, &has_changed, DISCOVERY_MS);
  if (!gg_producer_check (producer, producer->call.TLGetNumInterfaces (producer->system, &count),
                          "TLGetNumInterfaces", error))
    return NULL;

  GArray *listings = g_array_new (FALSE, FALSE, sizeof (GgGentlListing));
  g_array_set_clear_func (listings, clear_listing);
  for (guint32 i = 0; i < MIN (count, MAX_ENTRIES); i++) {
    char id[TEXT_BYTES] = "";
    gsize size = sizeof id - 1;
    GgGcHandle interface =
        producer->call.TLGetInterfaceID (producer->system, i, id, &size) == GG_GC_SUCCESS
            ? open_interface (producer, id)
            : NULL;

    if (interface != NULL)
      add_devices (producer, id, interface, listings);
  }
  choose_names (listings);
  return listings;
}

const GgGentlListing *
gg_pick_gentl_listing (const GArray *listings, const char *name, GError **error)
{
  const GgGentlListing *found = NULL;

  if (name == NULL && listings->len > 0)
    return &g_array_index (listings, GgGentlListing, 0);
  guint count = name != NULL ? count_named (listings, name, FALSE, &found) : 0;
  if (count == 0 && name != NULL)
    count = count_named (listings, name, TRUE, &found);
  if (count == 1)
    return found;

  g_autoptr (GString) names = g_string_new (NULL);
  for (guint i = 0; i < listings->len; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "",
                            g_array_index (listings, GgGentlListing, i).name);
  if (listings->len == 0)
    gg_set_error (error, GG_ERROR_NOT_FOUND,
                  "The producer finds no device; check the camera's power and cable, and the "
                  "grabber's driver");
  else
    gg_set_error (
        error, count > 1 ? GG_ERROR_INVALID : GG_ERROR_NOT_FOUND, "%s \"%s\"; use one of %s",
        count > 1 ? "Several devices answer to" : "The producer has no device", name, names->str);
  return NULL;
}
