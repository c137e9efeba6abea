/* The simulated camera's GenICam description. */
#include "sim/features.h"

#define ADD g_string_append_printf

#define OPENING                                                                                    \
  "<?xml version='1.0' encoding='utf-8'?>\n"                                                       \
  "<RegisterDescription ModelName='Simulator' VendorName='gpugrab' StandardNameSpace='None' "      \
  "SchemaMajorVersion='1' SchemaMinorVersion='1' SchemaSubMinorVersion='0' MajorVersion='1' "      \
  "MinorVersion='0' SubMinorVersion='0' ProductGuid='6C1B7A52-93D4-4E0F-8B6A-2F5C0D7E41A3' "       \
  "VersionGuid='0E9D3F68-5A27-4C81-B3E5-74A1C6D8920B' "                                            \
  "xmlns='http://www.genicam.org/GenApi/Version_1_1'>\n<Port Name='Device'/>\n"

#define BIG_ENDIAN_TAG "<Endianess>BigEndian</Endianess>"

/* Bits are numbered from the top, in the first stream channel's packet size register. */
#define PACKET_BITS(name, lsb, msb)                                                                \
  "<MaskedIntReg Name='" name "'><Address>0xD04</Address><Length>4</Length>"                       \
  "<AccessMode>RW</AccessMode><pPort>Device</pPort><Cachable>NoCache</Cachable><LSB>" lsb          \
  "</LSB><MSB>" msb "</MSB><Sign>Unsigned</Sign>" BIG_ENDIAN_TAG "</MaskedIntReg>\n"

/* clang-format off */
static const char gige_features[] =
    "<Integer Name='GevSCPSPacketSize'><pIsLocked>TLParamsLocked</pIsLocked>"
    "<pValue>PacketSizeReg</pValue><Min>576</Min><Max>9000</Max><Inc>4</Inc></Integer>\n"
    "<Command Name='GevSCPSFireTestPacket'><pValue>FireTestReg</pValue>"
    "<CommandValue>1</CommandValue></Command>\n"
    PACKET_BITS ("PacketSizeReg", "31", "16")
    PACKET_BITS ("FireTestReg", "0", "0");
/* clang-format on */

static guint
get_page (GgSimFeatureId id)
{
  return GG_SIM_REGISTERS + (guint) id * GG_SIM_PAGE_BYTES;
}

static const char *
get_access (const GgSimFeature *feature)
{
  return feature->flags & GG_SIM_READ_ONLY ? "RO" : "RW";
}

static void
add_number_register (GString *xml, gboolean is_float, const char *name, const char *suffix,
                     guint address, GgSimFeatureId selector, const char *access, const char *port)
{
  const char *tag = is_float ? "FloatReg" : "IntReg";

  ADD (xml, "<%s Name='%s%s'><Address>0x%X</Address>", tag, name, suffix, address);
  if (selector != GG_SIM_NONE)
    ADD (xml, "<pIndex Offset='8'>%sReg</pIndex>", gg_sim_features[selector].name);
  ADD (xml,
       "<Length>8</Length><AccessMode>%s</AccessMode><pPort>%s</pPort><Cachable>NoCache</Cachable>"
       "%s" BIG_ENDIAN_TAG "</%s>\n",
       access, port, is_float ? "" : "<Sign>Signed</Sign>", tag);
}

static void
open_feature (GString *xml, GgSimFeatureId id, const char *tag)
{
  const GgSimFeature *feature = &gg_sim_features[id];
  gboolean is_own = id >= GG_SIM_LINE0;

  ADD (xml, "<%s Name='%s' NameSpace='%s'>", tag, feature->name, is_own ? "Custom" : "Standard");
  if (feature->description != NULL)
    ADD (xml, "<Description>%s</Description>", feature->description);
  if (feature->flags & GG_SIM_LOCKS)
    ADD (xml, "<pIsLocked>TLParamsLocked</pIsLocked>");
  if (!is_own && !(feature->flags & GG_SIM_READ_ONLY) && feature->type != GG_FEATURE_COMMAND &&
      id != GG_SIM_PARAMS_LOCKED)
    ADD (xml, "<Streamable>Yes</Streamable>");
}

static void
add_range (GString *xml, const GgSimFeature *feature)
{
  char minimum[G_ASCII_DTOSTR_BUF_SIZE];

  ADD (xml, "<Min>%s</Min><pMax>%sLimit</pMax>",
       g_ascii_formatd (minimum, sizeof minimum, "%.10g", feature->minimum), feature->name);
  if (feature->increment > 1)
    ADD (xml, "<Inc>%d</Inc>", feature->increment);
  if (feature->unit != NULL)
    ADD (xml, "<Unit>%s</Unit>", feature->unit);
}

static void
add_feature (GString *xml, GgSimFeatureId id)
{
  static const char *const tags[] = {
      [GG_FEATURE_INTEGER] = "Integer",  [GG_FEATURE_FLOAT] = "Float",
      [GG_FEATURE_BOOLEAN] = "Boolean",  [GG_FEATURE_ENUMERATION] = "Enumeration",
      [GG_FEATURE_STRING] = "StringReg", [GG_FEATURE_COMMAND] = "Command",
      [GG_FEATURE_BYTES] = "Register"};
  const GgSimFeature *feature = &gg_sim_features[id];
  const char *tag = tags[feature->type], *entry = NULL;
  gboolean is_float = feature->type == GG_FEATURE_FLOAT;
  gint64 value = 0;

  open_feature (xml, id, tag);
  if (gg_sim_feature_has_bytes (feature)) {
    ADD (xml,
         "<Address>0x%X</Address><Length>%d</Length><AccessMode>%s</AccessMode>"
         "<pPort>Device</pPort><Cachable>NoCache</Cachable></%s>\n",
         get_page (id), GG_SIM_STRING_BYTES, get_access (feature), tag);
    return;
  }

  for (guint i = 0; feature->type == GG_FEATURE_ENUMERATION &&
                    (entry = gg_sim_feature_get_entry (id, i, &value)) != NULL;
       i++)
    ADD (xml, "<EnumEntry Name='%s'><Value>%" G_GINT64_FORMAT "</Value></EnumEntry>", entry, value);
  ADD (xml, "<pValue>%sReg</pValue>", feature->name);
  if (feature->type <= GG_FEATURE_FLOAT)
    add_range (xml, feature);
  if (feature->type == GG_FEATURE_COMMAND)
    ADD (xml, "<CommandValue>1</CommandValue>");
  for (int other = 1; other < GG_SIM_N_FEATURES; other++)
    if (gg_sim_features[other].selector == id)
      ADD (xml, "<pSelected>%s</pSelected>", gg_sim_features[other].name);
  ADD (xml, "</%s>\n", tag);

  add_number_register (xml, is_float, feature->name, "Reg", get_page (id), feature->selector,
                       get_access (feature), "Device");
  if (feature->type <= GG_FEATURE_FLOAT)
    add_number_register (xml, is_float, feature->name, "Limit",
                         get_page (id) + GG_SIM_MAXIMUM_OFFSET, GG_SIM_NONE, "RO", "Device");
}

static void
add_chunks (GString *xml)
{
  for (int chunk = 0; chunk < GG_SIM_N_CHUNKS; chunk++) {
    g_autofree char *name =
        g_strconcat ("Chunk", gg_sim_features[GG_SIM_CHUNK_SELECTOR].entries[chunk], NULL);
    g_autofree char *port = g_strconcat (name, "Port", NULL);

    add_number_register (xml, chunk <= GG_SIM_CHUNK_GAIN, name, "", 0, GG_SIM_NONE, "RO", port);
    ADD (xml, "<Port Name='%s'><ChunkID>%08X</ChunkID></Port>\n", port, chunk + 1);
  }
}

static void
add_categories (GString *xml, gboolean is_gige)
{
  ADD (xml, "<Category Name='Root' NameSpace='Standard'>");
  for (int id = 1; id < GG_SIM_N_FEATURES; id++)
    if (gg_sim_features[id].category != NULL)
      ADD (xml, "<pFeature>%s</pFeature>", gg_sim_features[id].category);
  for (int id = 1; id < GG_SIM_N_FEATURES; id++) {
    if (gg_sim_features[id].category != NULL)
      ADD (xml, "</Category>\n<Category Name='%s'>", gg_sim_features[id].category);
    if (id != GG_SIM_PARAMS_LOCKED)
      ADD (xml, "<pFeature>%s</pFeature>", gg_sim_features[id].name);
    else if (is_gige)
      ADD (xml, "<pFeature>GevSCPSPacketSize</pFeature>");
  }
  ADD (xml, "</Category>\n");
}

char *
gg_sim_make_xml (gboolean is_gige)
{
  GString *xml = g_string_new (OPENING);

  add_categories (xml, is_gige);
  for (GgSimFeatureId id = 1; id < GG_SIM_N_FEATURES; id++)
    add_feature (xml, id);
  add_chunks (xml);
  ADD (xml, "%s</RegisterDescription>", is_gige ? gige_features : "");
  while (xml->len % 4 != 0)
    g_string_append_c (xml, '\n');
  return g_string_free (xml, FALSE);
}
