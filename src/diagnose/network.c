/* The host's network interfaces. */
#include "diagnose/checks.h"

#define USUAL_MTU 1500
#define JUMBO_MTU 8000
#define GIGABIT 125e6

static GgInterface
describe (const GgHostAddress *host)
{
  GgLinkProperties link = gg_describe_link (host);
  return (GgInterface){*host, link.mtu != 0 ? link.mtu : USUAL_MTU, link.bytes_per_second};
}

GgInterface
gg_interface_find (guint32 ipv4)
{
  g_autoptr (GArray) hosts = gg_list_host_addresses ();

  for (guint i = 0; i < hosts->len; i++)
    if (g_array_index (hosts, GgHostAddress, i).address == ipv4)
      return describe (&g_array_index (hosts, GgHostAddress, i));
  return (GgInterface){0};
}

void
gg_check_interface (GgFindings *findings, const GgInterface *interface, gboolean has_camera)
{
  GgFindingLevel bad = has_camera ? GG_FINDING_WARNING : GG_FINDING_ADVICE;
  const char *name = interface->host.name;

  gg_findings_add (findings,
                   interface->mtu < USUAL_MTU   ? bad
                   : interface->mtu < JUMBO_MTU ? GG_FINDING_ADVICE
                                                : GG_FINDING_OK,
                   "mtu", "%s has an MTU of %d%s", name, interface->mtu,
                   interface->mtu < JUMBO_MTU
                       ? "; such small packets take several times the CPU of jumbo frames"
                       : "");
  gg_prescribe_cure (findings, GG_CURE_MTU, name, 9000);

  if (interface->bytes_per_second > 0) {
    gboolean is_slow = interface->bytes_per_second < GIGABIT;
    gg_findings_add (findings, is_slow ? bad : GG_FINDING_OK, "speed", "%s runs at %.0f Mb/s%s",
                     name, interface->bytes_per_second * 8 / 1e6,
                     is_slow ? ", as it does with a damaged cable" : "");
    gg_prescribe_cure (findings, GG_CURE_LINK_SPEED, name, 0);
  }

  gg_check_interface_settings (findings, name);
}

void
gg_check_network (GgFindings *findings)
{
  g_autoptr (GArray) hosts = gg_list_host_addresses ();

  gg_check_sockets (findings);
  for (guint i = 0; i < hosts->len; i++) {
    const GgHostAddress *host = &g_array_index (hosts, GgHostAddress, i);

    if (host->has_carrier && !host->is_loopback) {
      GgInterface interface = describe (host);
      gg_check_interface (findings, &interface, FALSE);
    }
  }
}
