/* Aravis does this only for a camera whose description has a feature for the test packet, though
 * the bootstrap register has that bit in all of them. */
#include "camera/packet-size.h"

#include "camera/gige.h"
#include "genicam/errors.h"
#include "gige/gvcp.h"

#include <errno.h>

#define SMALLEST 576
#define LARGEST 0xFFFF
#define STANDARD 1500
#define N_TRIES 3
#define TEST_PACKET_NS 10000000

typedef struct {
  ArvDevice *device;
  GgSocket socket;
  guint32 flags; /* the register's other bits */
  GError *cause; /* only silence; a size that the camera refuses is one that fails */
} Probe;

static gboolean
write_register (Probe *probe, guint32 address, guint32 value)
{
  g_autoptr (GError) cause = NULL;

  if (probe->cause != NULL)
    return FALSE;
  gboolean ok = arv_device_write_register (probe->device, address, value, &cause);
  if (gg_arv_is_silence (cause))
    probe->cause = g_steal_pointer (&cause);
  return ok;
}

static guint32
read_register (Probe *probe, guint32 address)
{
  guint32 value = 0;

  if (probe->cause == NULL)
    arv_device_read_register (probe->device, address, &value, &probe->cause);
  return value;
}

static gboolean
gets_through (Probe *probe, guint size)
{
  g_autofree guint8 *packet = g_malloc (LARGEST);
  GgEndpoint sender;
  guint32 value = probe->flags | GG_GVBS_DO_NOT_FRAGMENT | size;

  if (!write_register (probe, GG_GVBS_PACKET_SIZE, value))
    return FALSE;
  /* The camera may have rounded it. */
  size = read_register (probe, GG_GVBS_PACKET_SIZE) & LARGEST;
  for (int i = 0; i < N_TRIES; i++) {
    if (!write_register (probe, GG_GVBS_PACKET_SIZE, value | GG_GVBS_FIRE_TEST_PACKET))
      return FALSE;
    /* One of another size is a late answer to an earlier test. */
    for (int k = 0; k < 64 && gg_udp_wait (&probe->socket, 1, NULL, TEST_PACKET_NS) != 0; k++)
      if (gg_udp_receive (probe->socket, packet, LARGEST, &sender, NULL) + GG_UDP_OVERHEAD ==
          (gssize) size)
        return TRUE;
  }
  return FALSE;
}

static guint
find_route_mtu (guint32 camera)
{
  guint mtu = gg_find_route ((GgEndpoint){camera, GG_GVCP_PORT}).mtu;
  return mtu != 0 ? mtu : STANDARD;
}

static GgIntegerRange
find_range (const GgTree *tree, guint mtu)
{
  ArvGcNode *node = gg_tree_find (tree, "GevSCPSPacketSize", NULL);
  GgIntegerRange range;

  if (!ARV_IS_GC_INTEGER (node) || !gg_node_get_integer_range (node, &range, NULL) ||
      range.minimum < 0 || range.minimum > MIN (range.maximum, LARGEST) ||
      range.increment > LARGEST)
    range = (GgIntegerRange){SMALLEST, LARGEST, 4};
  /* The standard has sizes in whole words, though many descriptions do not say so. */
  if (range.increment == 1 && range.minimum % 4 == 0)
    range.increment = 4;
  if (range.minimum < SMALLEST && range.maximum >= SMALLEST + range.increment)
    range.minimum +=
        (SMALLEST - range.minimum + range.increment - 1) / range.increment * range.increment;
  range.maximum = MAX (MIN (MIN (range.maximum, LARGEST), mtu), range.minimum);
  return range;
}

static guint
round_down (gint64 size, const GgIntegerRange *range)
{
  size = CLAMP (size, range->minimum, range->maximum);
  return (guint) (size - (size - range->minimum) % range->increment);
}

/* 0 if no test packet comes at all, from a camera that sends none or through a firewall. */
static guint
search_below (Probe *probe, guint ceiling, const GgIntegerRange *range)
{
  guint failing = round_down (ceiling, range), passing = (guint) range->minimum;

  if (gets_through (probe, failing))
    return failing;
  /* Behind a switch without jumbo frames, that is where the search would end. */
  guint standard = round_down (STANDARD, range);
  if (standard < failing && gets_through (probe, standard))
    passing = standard;
  else if (!gets_through (probe, passing))
    return 0;
  for (guint size = passing == standard ? passing + (guint) range->increment : 0;
       failing - passing > range->increment && probe->cause == NULL; size = 0) {
    size = size != 0 ? size : round_down ((passing + failing) / 2, range);
    *(gets_through (probe, size) ? &passing : &failing) = size;
  }
  return passing;
}

static gboolean
listen_for_test_packets (Probe *probe, guint32 host, GError **error)
{
  probe->socket = gg_udp_open ((GgEndpoint){host, 0}, 0);
  if (probe->socket < 0)
    return gg_fail (error, GG_ERROR_IO, "Cannot open a socket for test packets: %s",
                    g_strerror (errno));
  write_register (probe, GG_GVBS_HOST_ADDRESS, host);
  write_register (probe, GG_GVBS_HOST_PORT, gg_udp_get_local (probe->socket).port);
  return TRUE;
}

gboolean
gg_choose_packet_size (const GgTree *tree, gboolean search, GError **error)
{
  ArvGvDevice *device = ARV_GV_DEVICE (arv_gc_get_device (tree->genicam));
  Probe probe = {ARV_DEVICE (device), -1, 0, NULL};
  guint32 stored = read_register (&probe, GG_GVBS_PACKET_SIZE);
  guint size = stored & LARGEST;

  if (probe.cause != NULL)
    return gg_arv_ok (probe.cause, "Negotiating the packet size", error);
  GgIntegerRange range =
      find_range (tree, find_route_mtu (gg_get_ipv4 (arv_gv_device_get_device_address (device))));
  probe.flags = stored & ~(LARGEST | GG_GVBS_FIRE_TEST_PACKET);
  gboolean ok = listen_for_test_packets (
      &probe, gg_get_ipv4 (arv_gv_device_get_interface_address (device)), error);

  if (ok && (search || size > range.maximum || !gets_through (&probe, size))) {
    guint found = search_below (&probe, search ? LARGEST : size, &range);
    /* With nothing known of the switches on the way, only a size that was asked for is larger. */
    size = found != 0                       ? found
           : search || size > range.maximum ? round_down (search ? STANDARD : size, &range)
                                            : size;
  }
  if (ok) {
    write_register (&probe, GG_GVBS_PACKET_SIZE, probe.flags | size);
    write_register (&probe, GG_GVBS_HOST_PORT, 0);
  }
  gg_udp_close (&probe.socket);
  return ok && gg_arv_ok (probe.cause, "Negotiating the packet size", error);
}
