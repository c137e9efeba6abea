/* Sockets and interfaces. They are asked by ioctl, as /sys may be that of another network
 * namespace. */
#include "diagnose/findings.h"

#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define USUAL_MTU 1500
#define JUMBO_MTU 8000
#define GIGABIT 125e6

/* What a stream asks for at least. */
#define WANTED_SOCKET_BYTES (8u << 20)
#define AMPLE_SOCKET_BYTES (64u << 20)

static double
read_filter (const char *name)
{
  return gg_read_kernel_number ("/proc/sys/net/ipv4/conf/%s/rp_filter", name);
}

static void
describe (const struct ifaddrs *address, GgInterface *interface)
{
  struct ethtool_cmd settings = {.cmd = ETHTOOL_GSET};
  struct ifreq request = {0};
  int fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

  *interface = (GgInterface){.is_loopback = (address->ifa_flags & IFF_LOOPBACK) != 0};
  /* A second address of an interface is listed as eth0:1. */
  g_strlcpy (interface->name, address->ifa_name, sizeof interface->name);
  g_strdelimit (interface->name, ":", '\0');
  const char *name = interface->name;
  interface->quoted = name[strspn (name, G_CSET_a_2_z G_CSET_DIGITS "._-")] == '\0'
                          ? g_strdup (name)
                          : g_shell_quote (name);

  g_strlcpy (request.ifr_name, name, sizeof request.ifr_name);
  interface->mtu = ioctl (fd, SIOCGIFMTU, &request) == 0 ? request.ifr_mtu : USUAL_MTU;
  request.ifr_data = (char *) &settings;
  if (ioctl (fd, SIOCETHTOOL, &request) == 0 &&
      ethtool_cmd_speed (&settings) != (guint32) SPEED_UNKNOWN)
    interface->bytes_per_second = ethtool_cmd_speed (&settings) * 1e6 / 8;
  close (fd);

  /* The larger of the two values counts, and 2 is the loose mode. */
  double all = read_filter ("all"), own = read_filter (name);
  interface->filters_strictly = MAX (all, own) == 1;
}

void
gg_interface_clear (GgInterface *interface)
{
  g_free (interface->quoted);
}

static guint32
get_ipv4 (const struct ifaddrs *address)
{
  const struct sockaddr_in *place = (const struct sockaddr_in *) address->ifa_addr;
  return place != NULL && place->sin_family == AF_INET ? g_ntohl (place->sin_addr.s_addr) : 0;
}

gboolean
gg_interface_find (guint32 ipv4, GgInterface *interface)
{
  struct ifaddrs *list = NULL, *at = NULL;

  if (ipv4 == 0 || getifaddrs (&list) != 0)
    return FALSE;
  for (at = list; at != NULL && get_ipv4 (at) != ipv4;)
    at = at->ifa_next;
  if (at != NULL)
    describe (at, interface);
  freeifaddrs (list);
  return at != NULL;
}

void
gg_check_interface (GgFindings *findings, const GgInterface *interface, gboolean has_camera)
{
  GgFindingLevel bad = has_camera ? GG_FINDING_WARNING : GG_FINDING_ADVICE;
  const char *name = interface->name;

  gg_findings_add (findings,
                   interface->mtu < USUAL_MTU   ? bad
                   : interface->mtu < JUMBO_MTU ? GG_FINDING_ADVICE
                                                : GG_FINDING_OK,
                   "mtu", "%s has an MTU of %d%s", name, interface->mtu,
                   interface->mtu < JUMBO_MTU
                       ? "; such small packets take several times the CPU of jumbo frames"
                       : "");
  gg_findings_prescribe (findings, "sudo ip link set %s mtu 9000", interface->quoted);

  if (interface->bytes_per_second > 0) {
    gboolean is_slow = interface->bytes_per_second < GIGABIT;
    gg_findings_add (findings, is_slow ? bad : GG_FINDING_OK, "speed", "%s runs at %.0f Mb/s%s",
                     name, interface->bytes_per_second * 8 / 1e6,
                     is_slow ? ", as it does with a damaged cable" : "");
    gg_findings_prescribe (findings, "sudo ethtool -s %s autoneg on", interface->quoted);
  }

  gg_findings_add (
      findings, interface->filters_strictly ? GG_FINDING_ADVICE : GG_FINDING_OK, "filter", "%s %s",
      name,
      interface->filters_strictly
          ? "filters by reverse path, which hides cameras that have another subnet's address"
          : "has no strict reverse-path filter");
  gg_findings_prescribe (findings, "sudo sysctl -w net/ipv4/conf/%s/rp_filter=2",
                         interface->quoted);
}

void
gg_prescribe_socket_limit (GgFindings *findings, gsize bytes)
{
  gg_findings_prescribe (findings, "sudo sysctl -w net.core.rmem_max=%zu",
                         MAX (bytes, AMPLE_SOCKET_BYTES));
}

/* Found by asking for too much, as a network namespace may not show the setting. */
static void
check_socket_limit (GgFindings *findings)
{
  int fd = socket (AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), size = G_MAXINT / 2;
  socklen_t length = sizeof size;

  setsockopt (fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof size);
  getsockopt (fd, SOL_SOCKET, SO_RCVBUF, &size, &length);
  close (fd);

  gboolean is_small = (guint) size / 2 < WANTED_SOCKET_BYTES;
  gg_findings_add (findings, is_small ? GG_FINDING_ADVICE : GG_FINDING_OK, "socket",
                   "net.core.rmem_max lets a socket hold %d KiB%s", size / 2 >> 10,
                   is_small ? ", which a GigE camera can overrun when the host is busy" : "");
  gg_prescribe_socket_limit (findings, 0);
}

void
gg_check_network (GgFindings *findings)
{
  struct ifaddrs *list = NULL;

  check_socket_limit (findings);
  if (getifaddrs (&list) != 0)
    return;
  for (const struct ifaddrs *at = list; at != NULL; at = at->ifa_next)
    if (get_ipv4 (at) != 0 && (at->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING) {
      g_auto (GgInterface) interface = {0};
      describe (at, &interface);
      gg_check_interface (findings, &interface, FALSE);
    }
  freeifaddrs (list);
}
