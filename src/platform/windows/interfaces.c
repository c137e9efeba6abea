#include "platform/udp.h"
#include "platform/windows/win32.h"

#include <iphlpapi.h>

/* Wine 8 can bind a socket to no other. */
const guint32 gg_preferred_loopback = INADDR_LOOPBACK;

/* The first of a list, or NULL. (transfer full) */
static IP_ADAPTER_ADDRESSES *
list_adapters (void)
{
  IP_ADAPTER_ADDRESSES *adapters = NULL;
  ULONG size = 1 << 14, status = ERROR_BUFFER_OVERFLOW;

  while (status == ERROR_BUFFER_OVERFLOW) {
    adapters = g_realloc (adapters, size);
    status = GetAdaptersAddresses (
        AF_INET, GAA_FLAG_SKIP_ANYCAST | GAA_FLAG_SKIP_MULTICAST | GAA_FLAG_SKIP_DNS_SERVER, NULL,
        adapters, &size);
  }
  if (status != NO_ERROR)
    g_clear_pointer (&adapters, g_free);
  return adapters;
}

GArray *
gg_list_host_addresses (void)
{
  GArray *hosts = g_array_new (FALSE, FALSE, sizeof (GgHostAddress));
  g_autofree IP_ADAPTER_ADDRESSES *adapters = list_adapters ();

  for (const IP_ADAPTER_ADDRESSES *adapter = adapters; adapter != NULL; adapter = adapter->Next) {
    g_autofree char *name = g_utf16_to_utf8 (adapter->FriendlyName, -1, NULL, NULL, NULL);

    for (const IP_ADAPTER_UNICAST_ADDRESS *at = adapter->FirstUnicastAddress;
         at != NULL && adapter->OperStatus == IfOperStatusUp; at = at->Next) {
      GgHostAddress host = {
          .index = adapter->IfIndex,
          .address = g_ntohl (((const SOCKADDR_IN *) at->Address.lpSockaddr)->sin_addr.s_addr),
          .mask = (guint32) (G_MAXUINT64 << (32 - MIN (at->OnLinkPrefixLength, 32))),
          .is_loopback = adapter->IfType == IF_TYPE_SOFTWARE_LOOPBACK,
          .has_carrier = TRUE};
      g_utf8_strncpy (host.name, name != NULL ? name : "", sizeof host.name / 4 - 1);
      g_array_append_val (hosts, host);
    }
  }
  return hosts;
}

/* Loopback has the largest number for its MTU, and an unknown speed likewise. */
GgLinkProperties
gg_describe_link (const GgHostAddress *host)
{
  g_autofree IP_ADAPTER_ADDRESSES *adapters = list_adapters ();

  for (const IP_ADAPTER_ADDRESSES *adapter = adapters; adapter != NULL; adapter = adapter->Next)
    if (adapter->IfIndex == host->index)
      return (GgLinkProperties){(int) MIN (adapter->Mtu, G_MAXUINT16),
                                adapter->IfType == IF_TYPE_SOFTWARE_LOOPBACK ||
                                        adapter->ReceiveLinkSpeed == G_MAXUINT64
                                    ? 0
                                    : (double) adapter->ReceiveLinkSpeed / 8};
  return (GgLinkProperties){0};
}

GgRoute
gg_find_route (GgEndpoint to)
{
  SOCKADDR_IN place = gg_make_place (to.address, to.port);
  GgSocket socket = gg_udp_open ((GgEndpoint){0}, 0);
  g_autoptr (GArray) hosts = gg_list_host_addresses ();
  GgRoute route = {0};

  if (socket >= 0 && connect ((SOCKET) socket, (SOCKADDR *) &place, sizeof place) == 0)
    route.source = gg_udp_get_local (socket).address;
  gg_udp_close (&socket);
  for (guint i = 0; i < hosts->len; i++)
    if (g_array_index (hosts, GgHostAddress, i).address == route.source)
      route.mtu = (guint) gg_describe_link (&g_array_index (hosts, GgHostAddress, i)).mtu;
  return route;
}
