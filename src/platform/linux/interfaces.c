/* Interfaces are asked by ioctl, as /sys may be that of another network namespace. */
#include "platform/linux/sockets.h"
#include "platform/udp.h"

#include <ifaddrs.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>

/* Other software may want 127.0.0.1. */
const guint32 gg_preferred_loopback = 0;

static guint32
get_ipv4 (const struct sockaddr *place)
{
  return g_ntohl (((const struct sockaddr_in *) place)->sin_addr.s_addr);
}

GArray *
gg_list_host_addresses (void)
{
  GArray *hosts = g_array_new (FALSE, FALSE, sizeof (GgHostAddress));
  struct ifaddrs *list = NULL;

  if (getifaddrs (&list) != 0)
    return hosts;
  for (const struct ifaddrs *at = list; at != NULL; at = at->ifa_next) {
    if (at->ifa_addr == NULL || at->ifa_addr->sa_family != AF_INET || !(at->ifa_flags & IFF_UP))
      continue;
    GgHostAddress host = {.address = get_ipv4 (at->ifa_addr),
                          .mask = get_ipv4 (at->ifa_netmask),
                          .is_loopback = (at->ifa_flags & IFF_LOOPBACK) != 0,
                          .has_carrier = (at->ifa_flags & IFF_RUNNING) != 0};
    /* A second address of an interface is listed as eth0:1. */
    g_strlcpy (host.name, at->ifa_name, sizeof host.name);
    host.index = if_nametoindex (g_strdelimit (host.name, ":", '\0'));
    g_array_append_val (hosts, host);
  }
  freeifaddrs (list);
  return hosts;
}

GgLinkProperties
gg_describe_link (const GgHostAddress *host)
{
  struct ethtool_cmd settings = {.cmd = ETHTOOL_GSET};
  struct ifreq request = {0};
  GgSocket socket = gg_udp_open ((GgEndpoint){0}, 0);
  GgLinkProperties link = {0};

  g_strlcpy (request.ifr_name, host->name, sizeof request.ifr_name);
  if (ioctl ((int) socket, SIOCGIFMTU, &request) == 0)
    link.mtu = request.ifr_mtu;
  request.ifr_data = (char *) &settings;
  if (ioctl ((int) socket, SIOCETHTOOL, &request) == 0 &&
      ethtool_cmd_speed (&settings) != (guint32) SPEED_UNKNOWN)
    link.bytes_per_second = ethtool_cmd_speed (&settings) * 1e6 / 8;
  gg_udp_close (&socket);
  return link;
}

GgRoute
gg_find_route (GgEndpoint to)
{
  struct sockaddr_in place = gg_make_place (to.address, to.port);
  GgSocket socket = gg_udp_open ((GgEndpoint){0}, 0);
  GgRoute route = {0};
  socklen_t length = sizeof route.mtu;

  if (socket >= 0 && connect ((int) socket, (struct sockaddr *) &place, sizeof place) == 0) {
    route.source = gg_udp_get_local (socket).address;
    getsockopt ((int) socket, IPPROTO_IP, IP_MTU, &route.mtu, &length);
  }
  gg_udp_close (&socket);
  return route;
}
