/* The registers and descriptions of the camera and the modules. */
#include "support/producer/producer.h"

#include <gio/gio.h>
#include <string.h>

#define XML_ADDRESS 0x10000

static const struct {
  PortKind module;
  const char *name;
  guint64 initial;
  const char *entries; /* NULL for an integer */
} features[N_SETTINGS] = {
    [TL_VERSION] = {SYSTEM, "GenTLVersionMajor", 1, NULL},
    [LINK_COUNT] = {INTERFACE, "CxpLinkCount", 4, NULL},
    [HANDLING_MODE] = {STREAM, "StreamBufferHandlingMode", 0, "OldestFirst NewestOnly"},
    [N_ANNOUNCED] = {STREAM, "StreamAnnouncedBufferCount", 0, NULL},
    [STATED_WIDTH] = {STREAM, "Width", 0, NULL},
    [REFUSES_MEMORY] = {DEVICE, "TestRefusesMemory", 0, NULL},
    [ALIGNMENT] = {DEVICE, "TestAlignment", 64, NULL},
    [LEAST_BUFFERS] = {DEVICE, "TestLeastBuffers", 1, NULL},
    [EXTRA_PAYLOAD] = {DEVICE, "TestExtraPayload", 0, NULL},
    [ANSWERS_LITTLE] = {DEVICE, "TestAnswersLittle", 0, NULL},
    [INCOMPLETE_EVERY] = {DEVICE, "TestIncompleteEvery", 0, NULL},
    [WRONG_SIZE] = {DEVICE, "TestWrongSize", 0,
                    "None FilledTooMuch FilledTooLittle TooWide ImageOutside Overflowed"},
    [HANG_MS] = {DEVICE, "TestHangTime", 0, NULL},
    [IS_BIG_ENDIAN] = {DEVICE, "TestBigEndian", 0, NULL},
    [LISTS_CHUNKS] = {DEVICE, "TestListsChunks", 0, NULL},
    [IS_STILL] = {DEVICE, "TestStill", 0, NULL},
};

void
reset_settings (Camera *camera)
{
  for (int i = 0; i < N_SETTINGS; i++)
    camera->settings[i] = features[i].initial;
}

static void
add_feature (GString *xml, Setting setting)
{
  const char *name = features[setting].name, *list = features[setting].entries;
  const char *tag = list != NULL ? "Enumeration" : "Integer";
  g_auto (GStrv) entries = g_strsplit (list != NULL ? list : "", " ", 0);

  g_string_append_printf (xml, "<%s Name='%s'>", tag, name);
  for (int i = 0; entries[i] != NULL; i++)
    g_string_append_printf (xml, "<EnumEntry Name='%s'><Value>%d</Value></EnumEntry>", entries[i],
                            i);
  g_string_append_printf (xml,
                          "<pValue>%sReg</pValue></%s><IntReg Name='%sReg'><Address>%d</Address>"
                          "<Length>8</Length><AccessMode>RW</AccessMode><pPort>Port</pPort>"
                          "<Cachable>NoCache</Cachable><Sign>Signed</Sign>"
                          "<Endianess>LittleEndian</Endianess></IntReg>",
                          name, tag, name, 8 * (int) setting);
}

/* A member's header and its deflated text. */
static GBytes *
zip (const GString *xml)
{
  static const guint8 header[35] = {
      'P', 'K', 3, 4, [8] = 8, [26] = 5, [30] = 'a', '.', 'x', 'm', 'l'};
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW, -1);
  guint8 *file = g_malloc (sizeof header + xml->len);
  gsize n_read = 0, n_written = 0;

  memcpy (file, header, sizeof header);
  g_converter_convert (G_CONVERTER (compressor), xml->str, xml->len, file + sizeof header, xml->len,
                       G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL);
  return g_bytes_new_take (file, sizeof header + n_written);
}

static GBytes *
describe_module (PortKind module)
{
  g_autoptr (GString) xml = g_string_new (
      "<RegisterDescription ModelName='Module' VendorName='gpugrab' SchemaMajorVersion='1' "
      "SchemaMinorVersion='1' SchemaSubMinorVersion='0'><Port Name='Port'/><Category Name='Root'>");

  for (Setting i = 0; i < N_SETTINGS; i++)
    if (features[i].module == module)
      g_string_append_printf (xml, "<pFeature>%s</pFeature>", features[i].name);
  g_string_append (xml, "</Category>");
  for (Setting i = 0; i < N_SETTINGS; i++)
    if (features[i].module == module)
      add_feature (xml, i);
  g_string_append (xml, "</RegisterDescription>");
  return module == STREAM ? zip (xml) : g_bytes_new (xml->str, xml->len);
}

/* The variable gives the camera another URL. */
GgGcStatus
GCGetPortURL (GgGcHandle handle, char *url, gsize *size)
{
  GG_HOLD (&producer_lock);
  const Port *port = handle;
  const GgModel *model = port->camera->model;
  const char *other = g_getenv ("GPUGRAB_TEST_CAMERA_URL");
  g_autoptr (GBytes) description = describe_module (port->kind);
  g_autofree char *own =
      port->kind == REMOTE
          ? g_strdup_printf ("Local:sim.xml;%" G_GINT64_MODIFIER "X;%zX?SchemaVersion=1.1.0",
                             model->xml_address, model->xml_bytes)
          : g_strdup_printf ("local:///module.%s;0x%x;0x%zx", port->kind == STREAM ? "zip" : "xml",
                             XML_ADDRESS, g_bytes_get_size (description));

  return answer_text (port->kind == REMOTE && other != NULL ? other : own, url, size);
}

/* The modules know only the older call. */
GgGcStatus
GCGetPortURLInfo (GgGcHandle port, guint32 index, GG_GC_QUERY)
{
  return ((Port *) port)->kind == REMOTE && command == GG_GC_URL ? GCGetPortURL (port, answer, size)
                                                                 : GG_GC_NOT_IMPLEMENTED;
}

static GgGcStatus
translate (GgSimStatus status)
{
  static const GgGcStatus statuses[] = {[GG_SIM_OK] = GG_GC_SUCCESS,
                                        [GG_SIM_BAD_ADDRESS] = GG_GC_INVALID_ADDRESS,
                                        [GG_SIM_BAD_VALUE] = GG_GC_INVALID_PARAMETER,
                                        [GG_SIM_PROTECTED] = GG_GC_ACCESS_DENIED};
  return statuses[status];
}

static gboolean
is_setting (guint64 address, gsize size)
{
  return size == 8 && address % 8 == 0 && address / 8 < N_SETTINGS;
}

GgGcStatus
GCReadPort (GgGcHandle handle, guint64 address, void *bytes, gsize *size)
{
  GG_HOLD (&producer_lock);
  const Port *port = handle;
  const Camera *camera = port->camera;

  MUST (port->is_open);
  if (port->kind == REMOTE)
    return is_gone (camera) ? refuse (GG_GC_IO, "The link is down")
                            : translate (gg_model_read (camera->model, address, bytes, *size));
  if (is_setting (address, *size))
    return answer_number (camera->settings[address / 8], 8, bytes, size);

  g_autoptr (GBytes) description = describe_module (port->kind);
  if (address < XML_ADDRESS || address - XML_ADDRESS + *size > g_bytes_get_size (description))
    return GG_GC_INVALID_ADDRESS;
  memcpy (bytes, (const guint8 *) g_bytes_get_data (description, NULL) + address - XML_ADDRESS,
          *size);
  return GG_GC_SUCCESS;
}

GgGcStatus
GCWritePort (GgGcHandle handle, guint64 address, const void *bytes, gsize *size)
{
  GG_HOLD (&producer_lock);
  const Port *port = handle;
  Camera *camera = port->camera;

  MUST (port->is_open);
  g_cond_broadcast (&producer_changed);
  if (port->kind == REMOTE) {
    MUST (!camera->is_read_only);
    return is_gone (camera) ? refuse (GG_GC_IO, "The link is down")
                            : translate (gg_model_write (camera->model, address, bytes, *size));
  }
  if (!is_setting (address, *size))
    return GG_GC_INVALID_ADDRESS;
  if (port->kind == STREAM && camera->is_grabbing)
    return refuse (GG_GC_ACCESS_DENIED, "The stream is running");
  memcpy (&camera->settings[address / 8], bytes, *size);
  return GG_GC_SUCCESS;
}
