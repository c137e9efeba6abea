/* UDP over IPv4, and the host's interfaces. GSocket cannot choose a packet's interface or tell it,
 * nor send segmented. Addresses and ports are in host byte order. */
#pragma once

#include "platform/system.h"

#include <gio/gio.h>

#define GG_ALL_HOSTS 0xFFFFFFFFu

typedef struct {
  guint32 address;
  guint16 port;
} GgEndpoint;

/* -1 stands for none. */
typedef gintptr GgSocket;

typedef enum {
  GG_UDP_BROADCASTS = 1 << 0,
  GG_UDP_HEARS_BROADCASTS = 1 << 1, /* to its address, as other sockets may too */
  GG_UDP_NEVER_FRAGMENTS = 1 << 2,
} GgUdpFlags;

/* Either part of `local` may be 0. */
GgSocket gg_udp_open (GgEndpoint local, GgUdpFlags flags);
void gg_udp_close (GgSocket *socket);
GgEndpoint gg_udp_get_local (GgSocket socket);

#define GG_DATAGRAM_PARTS 3

typedef struct {
  GOutputVector parts[GG_DATAGRAM_PARTS];
} GgDatagram;

/* One IPv4 address of this host. */
typedef struct {
  char name[512]; /* the interface's */
  guint index;
  guint32 address, mask;
  gboolean is_loopback, has_carrier;
} GgHostAddress;

/* Does not block. With `via`, of which the index and the address count, it bypasses the routes. */
gboolean gg_udp_send (GgSocket socket, GgEndpoint to, const GgDatagram *datagram,
                      const GgHostAddress *via);

#define GG_MAX_BURST 64

/* Sends from 1 to `count` datagrams in one call, and returns how many. Those that cannot be sent
 * are lost, as on a wire. If `is_segmented`, the system may be left to cut one message up. */
guint gg_udp_send_burst (GgSocket socket, GgEndpoint to, const GgDatagram *const *datagrams,
                         guint count, gboolean is_segmented);

/* Does not block. Returns the size, or -1. A longer datagram is cut to `size`. `interface`, which
 * may be NULL, gets the index of the one where it came in. */
gssize gg_udp_receive (GgSocket socket, gpointer bytes, gsize size, GgEndpoint *from,
                       guint *interface);

#define GG_MAX_AWAITED 4

/* Waits until a socket can be read or `flag`, which may be NULL, is raised. Returns a bit for each
 * socket that can. */
guint gg_udp_wait (const GgSocket *sockets, guint count, const GgFlag *flag, gint64 timeout_ns);

/* What the system tells of receiving sockets, if anything. */

/* The process's socket with that port, or -1. */
GgSocket gg_udp_find (guint16 port);
gboolean gg_udp_set_buffer (GgSocket socket, gsize bytes);
gboolean gg_udp_survey (GgSocket socket, gsize *buffer_bytes, guint *n_drops);

/* Asks how many bytes another socket of this host can still take: G_MAXINT if that is unknown. */
GgSocket gg_udp_open_monitor (void);
int gg_udp_ask_for_room (GgSocket monitor, GgEndpoint sender, GgEndpoint receiver);

/* Interfaces and routes. */

/* The loopback address for a simulator to try before random ones, or 0. */
extern const guint32 gg_preferred_loopback;

/* The GgHostAddresses of the interfaces that are up. (transfer full) */
GArray *gg_list_host_addresses (void);

typedef struct {
  int mtu;                 /* 0 if unknown */
  double bytes_per_second; /* 0 if unknown */
} GgLinkProperties;

GgLinkProperties gg_describe_link (const GgHostAddress *host);

typedef struct {
  guint32 source; /* 0 if there is no route */
  guint mtu;      /* 0 if unknown */
} GgRoute;

GgRoute gg_find_route (GgEndpoint to);
