/* A stream's link, and where its frames were lost. */
#include "diagnose/findings.h"

#include "base/lock.h"
#include "diagnose/checks.h"
#include "stream/stream.h"

#include <string.h>

/* Around a packet's pixels: IP, UDP and GVSP headers, and then Ethernet's framing and gap. */
#define PACKET_HEADERS 36
#define ETHERNET_OVERHEAD 38

typedef struct {
  GgFindings *findings;
  guint64 counters[GG_N_COUNTERS], starved_by[GG_N_BOTTLENECKS];
  char reason[256];
  gboolean is_on_cpu;
  GgLinkFacts link;
  GgInterface interface;
  double needed, available; /* bytes a second; 0 if unknown */

  guint64 worst_loss;
  guint worst_finding;
} Case;

static void
clear_case (Case *c)
{
  g_clear_pointer (&c->findings, gg_findings_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Case, clear_case)

static void
read_counters (GgStream *stream, Case *c)
{
  c->is_on_cpu = gg_stream_get_backend (stream) == GG_BACKEND_CPU;
  GG_HOLD (&stream->status.lock);
  const GgCounters *counters = &stream->status.counters;

  memcpy (c->counters, counters->frames, sizeof c->counters);
  memcpy (c->starved_by, counters->starved_by, sizeof c->starved_by);
  g_strlcpy (c->reason, counters->incomplete_reason, sizeof c->reason);
}

static Case
open_case (GgStream *stream)
{
  GgCamera *camera = gg_source_get_camera (stream->source);
  Case c = {.findings = gg_findings_new ()};

  read_counters (stream, &c);
  if (camera != NULL)
    c.link = gg_camera_survey_link (camera);
  c.interface = gg_interface_find (c.link.host_ipv4);

  c.needed = c.link.is_triggered ? 0 : c.link.frames_per_second * (double) c.link.payload_bytes;
  if (c.link.packet_bytes > PACKET_HEADERS)
    c.needed *=
        (double) (c.link.packet_bytes + ETHERNET_OVERHEAD) / (c.link.packet_bytes - PACKET_HEADERS);
  const double limits[] = {c.interface.bytes_per_second, c.link.link_speed,
                           c.link.throughput_limit};
  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    if (limits[i] > 0 && (c.available == 0 || limits[i] < c.available))
      c.available = limits[i];
  return c;
}

static gboolean
has_interface (const Case *c)
{
  return c->interface.host.address != 0;
}

static gboolean
is_overbooked (const Case *c)
{
  return c->available > 0 && c->needed > c->available;
}

static void
prescribe_rate (Case *c)
{
  double rate = 0.95 * c->link.frames_per_second * c->available / c->needed;
  gg_findings_prescribe (c->findings, "--set AcquisitionFrameRate=%d", (int) CLAMP (rate, 1, 1e6));
}

static void
note_loss (Case *c, guint64 n_frames)
{
  if (n_frames > c->worst_loss) {
    c->worst_loss = n_frames;
    c->worst_finding = gg_findings_get_count (c->findings) - 1;
  }
}

#define BLAME(c, n_frames, topic, format, ...)                                                     \
  (gg_findings_add ((c)->findings, GG_FINDING_WARNING, topic,                                      \
                    "%" G_GUINT64_FORMAT " frames were " format, n_frames, ##__VA_ARGS__),         \
   note_loss (c, n_frames))

static void
blame_socket (Case *c, guint64 n_lost)
{
  const GgLinkFacts *link = &c->link;

  if (link->transport.socket_bytes < link->transport.wanted_socket_bytes) {
    BLAME (
        c, n_lost, "socket",
        "lost in the host's socket buffer, which holds only %zu KiB and overflowed by %u packets",
        link->transport.socket_bytes >> 10, link->transport.n_socket_drops);
    gg_prescribe_cure (c->findings, GG_CURE_SOCKET_LIMIT, NULL,
                       link->transport.wanted_socket_bytes);
    return;
  }
  BLAME (c, n_lost, "socket",
         "lost in the host's socket buffer: it is large enough, but the CPU was too slow for %u "
         "packets",
         link->transport.n_socket_drops);
  if (has_interface (c) && c->interface.mtu < 8000)
    gg_prescribe_cure (c->findings, GG_CURE_MTU, c->interface.host.name, 9000);
  else if (link->transport.copies_packets)
    gg_findings_prescribe (c->findings, "--receiver direct");
}

/* Frames that did not arrive, or not whole. */
static void
blame_link (Case *c)
{
  guint64 n_missed = c->counters[GG_COUNTER_MISSED],
          n_lost = n_missed + c->counters[GG_COUNTER_INCOMPLETE];
  const GgLinkFacts *link = &c->link;
  const char *interface = has_interface (c) ? c->interface.host.name : NULL;

  if (n_lost == 0)
    return;
  if (n_missed == 0 && link->transport.n_missing_packets == 0 &&
      link->transport.n_socket_drops == 0) {
    BLAME (c, n_lost, "camera", "unusable as they came: %s", c->reason);
  } else if (interface != NULL && (int) link->packet_bytes > c->interface.mtu) {
    BLAME (c, n_lost, "mtu", "lost because packets of %u bytes exceed the MTU of %s, %d",
           link->packet_bytes, c->interface.host.name, c->interface.mtu);
    gg_prescribe_cure (c->findings, GG_CURE_MTU, interface, MAX (link->packet_bytes, 9000));
  } else if (link->transport.n_socket_drops > 0) {
    blame_socket (c, n_lost);
  } else if (is_overbooked (c) && c->available != link->throughput_limit) {
    BLAME (c, n_lost, "bandwidth", "lost on a link of %.0f MB/s, as the camera sends %.0f MB/s",
           c->available / 1e6, c->needed / 1e6);
    prescribe_rate (c);
  } else if (interface != NULL) {
    BLAME (c, n_lost, "wire",
           "lost on the wire, before they reached the host's socket: suspect the cable, a switch, "
           "or the ring of %s",
           c->interface.host.name);
    gg_prescribe_cure (c->findings, GG_CURE_RECEIVE_RING, interface, 0);
  } else if (link->transport.is_on_usb) {
    BLAME (c, n_lost, "wire",
           "lost on the wire: suspect the cable, or a hub or controller that is shared");
    gg_prescribe_cure (c->findings, GG_CURE_USB_TREE, NULL, 0);
  } else {
    BLAME (c, n_lost, "wire",
           "lost before the producer had them: suspect the cable, or the grabber's PCIe link; its "
           "Stream. features may count the cause");
  }
}

/* Frames that found no buffer. */
static void
blame_host (Case *c)
{
  const guint64 *n = c->starved_by;

  if (n[GG_BOTTLENECK_CONSUMER] > 0) {
    BLAME (c, n[GG_BOTTLENECK_CONSUMER], "consumer",
           "lost behind the consumer, which took or released frames too slowly");
    gg_findings_prescribe (c->findings, "--policy latest");
  }
  if (n[GG_BOTTLENECK_DEVICE] > 0) {
    BLAME (c, n[GG_BOTTLENECK_DEVICE], "device",
           "lost behind the %s, which is too slow for this pipeline at this rate",
           c->is_on_cpu ? "CPU backend" : "GPU");
    gg_findings_prescribe (c->findings, "%s", c->is_on_cpu ? "--backend cuda" : "--policy latest");
  }
  if (n[GG_BOTTLENECK_BUFFERS] > 0) {
    BLAME (c, n[GG_BOTTLENECK_BUFFERS], "buffers",
           "lost for want of host buffers, though nothing after them was behind");
    gg_findings_prescribe (c->findings, "--buffer-count %u",
                           CLAMP (4 * c->link.n_buffers, 64, GG_MAX_COUNT));
  }
}

static void
check_arrival (Case *c)
{
  guint64 n_came = c->counters[GG_COUNTER_DELIVERED] + c->counters[GG_COUNTER_DROPPED];

  if (n_came > 0) {
    gg_findings_add (c->findings, GG_FINDING_OK, "frames",
                     "%" G_GUINT64_FORMAT " frames came whole, and none was lost", n_came);
  } else if (c->link.is_triggered) {
    gg_findings_add (c->findings, GG_FINDING_WARNING, "frames",
                     "No frame came: the camera is waiting for a trigger");
    if (c->link.trigger[0] != '\0')
      gg_findings_prescribe (c->findings, "--set TriggerSelector=%s --set TriggerMode=Off",
                             c->link.trigger);
    else
      gg_findings_prescribe (c->findings, "--set TriggerMode=Off");
  } else {
    gg_findings_add (c->findings, GG_FINDING_WARNING, "frames", "No frame came%s",
                     has_interface (c) ? ": a firewall may be dropping the camera's packets" : "");
    if (has_interface (c))
      gg_prescribe_cure (c->findings, GG_CURE_FIREWALL, c->interface.host.name, 0);
  }
}

static void
check_link (Case *c)
{
  const GgLinkFacts *link = &c->link;

  if (has_interface (c) && !c->interface.host.is_loopback)
    gg_check_interface (c->findings, &c->interface, TRUE);
  if (c->needed > 0 && c->available > 0) {
    gg_findings_add (c->findings, is_overbooked (c) ? GG_FINDING_WARNING : GG_FINDING_OK,
                     "bandwidth", "%.1f frames a second need %.1f MB/s, and %s allows %.1f MB/s",
                     link->frames_per_second, c->needed / 1e6,
                     c->available == link->throughput_limit ? "DeviceLinkThroughputLimit"
                                                            : "the link",
                     c->available / 1e6);
    prescribe_rate (c);
  }
  if (link->transport.n_resent_packets > 0)
    gg_findings_add (c->findings, GG_FINDING_ADVICE, "wire",
                     "%" G_GUINT64_FORMAT
                     " packets had to be sent again, and %u had overflowed the socket",
                     link->transport.n_resent_packets, link->transport.n_socket_drops);
}

GgFindings *
gg_findings_new_for_stream (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  g_auto (Case) c = open_case (stream);

  check_link (&c);
  blame_link (&c);
  blame_host (&c);
  if (c.worst_loss == 0)
    check_arrival (&c);
  return g_steal_pointer (&c.findings);
}

char *
gg_stream_diagnose (GgStream *stream)
{
  g_return_val_if_fail (stream != NULL, NULL);
  guint64 n_lost = 0;

  for (GgCounter counter = GG_COUNTER_INCOMPLETE; counter <= GG_COUNTER_MISSED; counter++)
    n_lost += gg_stream_get_counter (stream, counter);
  if (n_lost == 0)
    return NULL;

  g_auto (Case) c = open_case (stream);
  blame_link (&c);
  blame_host (&c);
  if (c.worst_loss == 0)
    return NULL;
  const char *remedy = gg_findings_get_remedy (c.findings, c.worst_finding);
  return g_strconcat (gg_findings_get_text (c.findings, c.worst_finding),
                      remedy != NULL ? ". Try: " : NULL, remedy, NULL);
}
