#include "gentl/port.h"

#include "base/error.h"
#include "genicam/description-file.h"
#include "genicam/node-map.h"
#include "genicam/soundness.h"

#include <string.h>

#define URL_BYTES 4096
#define READ_BYTES 65536 /* at a time */

struct _GgGentlPort { /* NOLINT: GObject's macros need this name */
  ArvDevice parent;
  GgProducer *producer;
  GgGcHandle handle;
  char *xml;
  ArvGc *genicam;

  /* The first read that has worked, which is that of the description if the port holds it. */
  guint64 probe_address;
  gsize probe_bytes;
  gboolean is_lost;
};

G_DEFINE_TYPE (GgGentlPort, gg_gentl_port, ARV_TYPE_DEVICE) /* NOLINT: GObject's own casts */

gboolean
gg_gentl_port_probe (GgGentlPort *self)
{
  guint8 bytes[sizeof (guint64)];
  gsize size = self->probe_bytes;

  if (!self->is_lost && size > 0 &&
      self->producer->call.GCReadPort (self->handle, self->probe_address, bytes, &size) !=
          GG_GC_SUCCESS) {
    self->is_lost = TRUE;
    g_signal_emit_by_name (self, "control-lost");
  }
  return !self->is_lost;
}

/* Producers do not agree on the status for a device that is gone, so the device itself is asked. */
static gboolean
judge (GgGentlPort *self, GgGcStatus status, gboolean is_whole, GError **error)
{
  if (status == GG_GC_SUCCESS && is_whole)
    return TRUE;
  g_autofree char *cause = status != GG_GC_SUCCESS ? gg_producer_explain (self->producer, status)
                                                   : g_strdup ("only a part was transferred");
  g_set_error_literal (error, ARV_DEVICE_ERROR,
                       !gg_gentl_port_probe (self) ? ARV_DEVICE_ERROR_NOT_CONNECTED
                       : status == GG_GC_TIMEOUT   ? ARV_DEVICE_ERROR_TIMEOUT
                                                   : ARV_DEVICE_ERROR_PROTOCOL_ERROR,
                       cause);
  return FALSE;
}

static gboolean
read_memory (ArvDevice *device, guint64 address, guint32 size, void *bytes, GError **error)
{
  GgGentlPort *self = GG_GENTL_PORT (device);
  gsize n_read = size;
  GgGcStatus status = self->producer->call.GCReadPort (self->handle, address, bytes, &n_read);

  if (status == GG_GC_SUCCESS && self->probe_bytes == 0) {
    self->probe_address = address;
    self->probe_bytes = MIN (size, sizeof (guint64));
  }
  return judge (self, status, n_read >= size, error);
}

static gboolean
write_memory (ArvDevice *device, guint64 address, guint32 size, void *bytes, GError **error)
{
  GgGentlPort *self = GG_GENTL_PORT (device);
  gsize n_written = size;
  GgGcStatus status = self->producer->call.GCWritePort (self->handle, address, bytes, &n_written);

  return judge (self, status, TRUE, error);
}

static ArvGc *
get_genicam (ArvDevice *device)
{
  return GG_GENTL_PORT (device)->genicam;
}

static const char *
get_genicam_xml (ArvDevice *device, size_t *size)
{
  *size = strlen (GG_GENTL_PORT (device)->xml);
  return GG_GENTL_PORT (device)->xml;
}

static void
finalize (GObject *object)
{
  GgGentlPort *self = GG_GENTL_PORT (object);

  g_clear_object (&self->genicam);
  g_free (self->xml);
  gg_producer_unref (self->producer);
  G_OBJECT_CLASS (gg_gentl_port_parent_class)->finalize (object);
}

static void
gg_gentl_port_class_init (GgGentlPortClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  ARV_DEVICE_CLASS (klass)->read_memory = read_memory;
  /* Newer versions of Aravis take a const buffer. */
  ARV_DEVICE_CLASS (klass)->write_memory = (gpointer) write_memory;
  ARV_DEVICE_CLASS (klass)->get_genicam = get_genicam;
  ARV_DEVICE_CLASS (klass)->get_genicam_xml = get_genicam_xml;
}

static void
gg_gentl_port_init (GgGentlPort *self G_GNUC_UNUSED)
{
}

static char *
ask_url (const GgGentlPort *self, GError **error)
{
  const GgGcFunctions *call = &self->producer->call;
  char url[URL_BYTES] = "";
  gsize size = sizeof url - 1;
  gint32 type = 0;
  GgGcStatus status = GG_GC_NOT_IMPLEMENTED;

  if (call->GCGetPortURLInfo != NULL)
    status = call->GCGetPortURLInfo (self->handle, 0, GG_GC_URL, &type, url, &size);
  /* The call of GenTL 1.0. */
  size = sizeof url - 1;
  if (status != GG_GC_SUCCESS && call->GCGetPortURL != NULL)
    status = call->GCGetPortURL (self->handle, url, &size);
  if (!gg_producer_check (self->producer, status, "Asking where the description is", error))
    return NULL;
  /* What follows is the schema's version. */
  return g_strndup (url, strcspn (url, "?"));
}

static gboolean
read_hexadecimal (char *text, guint64 *value)
{
  const char *digits = g_strstrip (text);

  digits += g_ascii_strncasecmp (digits, "0x", 2) == 0 ? 2 : 0;
  return g_ascii_string_to_unsigned (digits, 16, 0, G_MAXUINT64, value, NULL);
}

/* `place` is NAME;ADDRESS;SIZE. */
static GBytes *
read_local (GgGentlPort *self, const char *place, GError **error)
{
  g_auto (GStrv) fields = g_strsplit (place, ";", 4);
  guint64 address = 0, size = 0;
  g_autoptr (GError) cause = NULL;

  if (g_strv_length (fields) < 3 || !read_hexadecimal (fields[1], &address) ||
      !read_hexadecimal (fields[2], &size) || size == 0) {
    gg_set_error (error, GG_ERROR_INVALID, "Its URL is not local:NAME;ADDRESS;SIZE");
    return NULL;
  }
  if (size > GG_MAX_DESCRIPTION_BYTES) {
    gg_set_error (error, GG_ERROR_LIMIT, "It is above the limit of 64 MiB");
    return NULL;
  }

  g_autofree guint8 *bytes = g_malloc0 (size + sizeof (guint32));
  for (gsize at = 0; at < size && cause == NULL; at += READ_BYTES) {
    guint32 part = (guint32) MIN (size - at, READ_BYTES), words = (part + 3) / 4 * 4;

    /* Some links read only whole words, and some ports nothing past the end. */
    if (words == part || !read_memory (ARV_DEVICE (self), address + at, words, bytes + at, NULL))
      read_memory (ARV_DEVICE (self), address + at, part, bytes + at, &cause);
  }
  if (cause != NULL) {
    gg_set_error (error, GG_ERROR_CAMERA, "It cannot be read (%s)", cause->message);
    return NULL;
  }
  bytes[size] = 0;
  return g_bytes_new_take (g_steal_pointer (&bytes), size);
}

static GBytes *
fetch (GgGentlPort *self, const char *url, GError **error)
{
  if (g_ascii_strncasecmp (url, "local:", 6) == 0)
    return read_local (self, url + 6, error);

  /* Camera Link cameras hold no description, so their grabber has a file. */
  g_autofree char *path = g_filename_from_uri (url, NULL, NULL);
  if (path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return gg_description_read_file (path, error);
  gg_set_error (error, GG_ERROR_UNSUPPORTED, "It is neither in the device nor a file on this host");
  return NULL;
}

static gboolean
parse (GgGentlPort *self, GBytes *packed, GError **error)
{
  g_autoptr (GBytes) text = gg_description_unpack (packed, error);

  if (text == NULL || (self->xml = gg_description_cut (g_bytes_get_data (text, NULL),
                                                       g_bytes_get_size (text), error)) == NULL)
    return FALSE;
  g_mutex_lock (&gg_aravis_parser_lock);
  self->genicam = arv_gc_new (ARV_DEVICE (self), self->xml, strlen (self->xml));
  g_mutex_unlock (&gg_aravis_parser_lock);
  if (self->genicam == NULL)
    return gg_fail (error, GG_ERROR_INVALID, "It is not GenICam XML");
  return gg_description_check (self->genicam, FALSE, error);
}

GgGentlPort *
gg_gentl_port_new (GgProducer *producer, GgGcHandle handle, GError **error)
{
  g_autoptr (GgGentlPort) self = g_object_new (gg_gentl_port_get_type (), NULL);

  self->producer = gg_producer_ref (producer);
  self->handle = handle;
  g_autofree char *url = ask_url (self, error);
  if (url == NULL)
    return NULL;
  g_autoptr (GBytes) packed = fetch (self, url, error);
  if (packed != NULL && parse (self, packed, error))
    return g_steal_pointer (&self);
  gg_prefix_error (error, "The description at %.200s: ", url);
  return NULL;
}
