#include "support/descriptions.h"

/* clang-format off */
static const char basics[] =
  FEATURE ("Integer", "Width", "0x10000", "<Min>8</Min><Max>640</Max>")
  FEATURE ("Integer", "Height", "0x10004", "<Min>2</Min><Max>480</Max>")
  FEATURE ("Integer", "PayloadSize", "0x10008", "<ImposedAccessMode>RO</ImposedAccessMode>")
  COMMAND ("AcquisitionStart", "0x1000C")
  COMMAND ("AcquisitionStop", "0x10010");
/* clang-format on */

const char *
write_description (const char *nodes)
{
  static const char format[] =
      FEATURE ("Enumeration", "PixelFormat", "0x10014", ENTRY ("Mono8", "0x01080001"));
  g_autofree char *all =
      g_strconcat (basics, strstr (nodes, "'PixelFormat'") ? "" : format, nodes, NULL);
  g_autoptr (GRegex) named =
      g_regex_new ("<(?!EnumEntry|pVariable)\\w+ Name='(\\w+)(?<!Reg)'", 0, 0, NULL);
  g_autoptr (GString) xml = g_string_new (
      "<RegisterDescription ModelName='Hand' VendorName='Made' SchemaMajorVersion='1' "
      "SchemaMinorVersion='1' SchemaSubMinorVersion='0'><Port Name='Device'/><Category "
      "Name='Root'>");
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (named, all, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree char *name = g_match_info_fetch (match, 1);
    g_string_append_printf (xml, "<pFeature>%s</pFeature>", name);
  }
  g_string_append_printf (xml, "</Category>%s</RegisterDescription>", all);
  return write_scratch ("hand-made.xml", xml->str, (gssize) xml->len);
}

Bench
open_description (const char *nodes, const char *pipeline)
{
  GgSimulator *twin = gg_simulator_new_twin (NULL, write_description (nodes), NULL, &test_error);

  OK (twin);
  return open_bench (twin, gg_simulator_get_address (twin), pipeline);
}
