/* The host as a whole, and its Aravis. */
#include "diagnose/findings.h"

#include "diagnose/checks.h"
#include "gentl/producer.h"

/* Those that gpugrab cannot work around, by the release of 0.8 that mends each. */
static const struct {
  guint mended_in;
  const char *text;
} aravis_faults[] = {
    {28, "a USB3 camera can lose its first frames, or stall on a restart"},
    {36, "USB3 cameras whose control endpoints have different numbers do not open"},
};

static void
check_aravis (GgFindings *findings)
{
  GgVersion version = gg_get_aravis_version ();
  g_autoptr (GString) faults = g_string_new (NULL);

  gg_findings_add (findings, GG_FINDING_OK, "aravis", "Aravis %u.%u.%u", version.major,
                   version.minor, version.micro);
  if (version.major != 0 || version.minor != 8)
    return;

  gg_findings_add (
      findings, GG_FINDING_ADVICE, "aravis",
      "It parses GigE packets without length checks, so keep cameras on a network of their own");
  for (gsize i = 0; i < G_N_ELEMENTS (aravis_faults); i++)
    if (version.micro < aravis_faults[i].mended_in)
      g_string_append_printf (faults, "%s%s", faults->len > 0 ? "; " : "", aravis_faults[i].text);
  if (faults->len > 0) {
    gg_findings_add (findings, GG_FINDING_ADVICE, "aravis", "In this version, %s", faults->str);
    gg_prescribe_cure (findings, GG_CURE_OLD_ARAVIS, NULL, 0);
  }
}

static void
check_producers (GgFindings *findings)
{
  g_auto (GStrv) paths = gg_list_producer_paths ();

  for (char **path = paths; *path != NULL; path++) {
    g_autoptr (GError) failure = NULL;
    g_autoptr (GgProducer) producer = gg_producer_open (*path, &failure);

    if (producer != NULL)
      gg_findings_add (findings, GG_FINDING_OK, "gentl", "The producer %s loads", *path);
    else
      gg_findings_add (findings, GG_FINDING_WARNING, "gentl", "%s", failure->message);
  }
}

GgFindings *
gg_findings_new_for_host (void)
{
  GgFindings *findings = gg_findings_new ();

  gg_check_gpus (findings, "");
  gg_check_network (findings);
  gg_check_usb (findings, "");
  check_aravis (findings);
  check_producers (findings);
  return findings;
}
