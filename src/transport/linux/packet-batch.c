#include "transport/linux/packet-batch.h"

#include "base/clock.h"

#include <netinet/udp.h>
#include <string.h>
#include <sys/socket.h>

#define MAX_PACKETS 64

/* A message is one packet, or several that the kernel has merged: all of one size, but for a
 * shorter last one. Of the staging area, only what is used takes memory. */
#define MESSAGE_BYTES 65536

/* An odd number of cache lines, so that the messages' headers do not all compete for one set. */
#define STAGING_STRIDE (MESSAGE_BYTES + 64)

/* Messages of one packet in a row, after which merging is taken to have stopped. */
#define MERGING_MEMORY 8

typedef union {
  struct cmsghdr header;
  guint8 bytes[CMSG_SPACE (sizeof (int))];
} Control;

struct GgPacketBatch {
  guint8 *staging;
  struct mmsghdr messages[MAX_PACKETS];
  struct iovec vectors[3 * MAX_PACKETS];
  Control controls[MAX_PACKETS];
  struct sockaddr_in sender;
  guint merging_credit;

  /* Of the present call. */
  GgForecast forecast;
  guint n_messages, n_per_message;
  guint n_forecast; /* packets that have been given a place */
};

GgPacketBatch *
gg_packet_batch_new (void)
{
  GgPacketBatch *batch = g_new0 (GgPacketBatch, 1);

  batch->staging = g_malloc ((gsize) MAX_PACKETS * STAGING_STRIDE);
  return batch;
}

void
gg_packet_batch_free (GgPacketBatch *batch)
{
  g_free (batch->staging);
  g_free (batch);
}

static gsize
get_stride (const GgPacketBatch *batch)
{
  return batch->forecast.first.header_bytes + batch->forecast.packet_bytes;
}

static guint8 *
get_staging (const GgPacketBatch *batch, guint message)
{
  return batch->staging + (gsize) message * STAGING_STRIDE;
}

/* Of the forecast's packet with that index. */
static struct iovec
get_place (const GgPacketBatch *batch, guint index)
{
  const GgForecast *forecast = &batch->forecast;
  gsize offset = index * forecast->packet_bytes;

  return (struct iovec){forecast->place + offset,
                        MIN (forecast->packet_bytes, forecast->n_bytes - offset)};
}

/* A batch ends with the next frame's leader, as that frame's places are not known before it. Merged
 * messages have any number of packets, so only the first of them can be forecast. */
static void
plan (GgPacketBatch *batch, const GgAssembler *assembler)
{
  const GgForecast *forecast = &batch->forecast;

  batch->forecast = gg_assembler_forecast (assembler);
  batch->n_per_message = 1;
  if (forecast->n_bytes == 0) {
    batch->n_forecast = 0;
    batch->n_messages = gg_assembler_is_between_frames (assembler) ? 1 : MAX_PACKETS / 8;
    return;
  }
  gsize n_left = (forecast->n_bytes + forecast->packet_bytes - 1) / forecast->packet_bytes;
  batch->n_forecast = (guint) MIN (n_left, MAX_PACKETS);
  batch->n_messages = MIN (batch->n_forecast + 2, MAX_PACKETS);
  if (batch->merging_credit > 0) {
    batch->n_messages = 1;
    batch->n_per_message = batch->n_forecast =
        (guint) MIN (batch->n_forecast, MESSAGE_BYTES / get_stride (batch));
  }
}

/* In the staging area, each message keeps the gaps for the bodies that go elsewhere. */
static void
aim (GgPacketBatch *batch)
{
  gsize header_bytes = batch->forecast.first.header_bytes;
  struct iovec *vector = batch->vectors;

  for (guint i = 0, index = 0; i < batch->n_messages; i++) {
    guint8 *staging = get_staging (batch, i);
    struct iovec *first = vector;
    gsize used = 0;

    for (guint k = 0; k < batch->n_per_message && index < batch->n_forecast; k++) {
      *vector++ = (struct iovec){staging + used, header_bytes};
      *vector = get_place (batch, index++);
      used += header_bytes + vector++->iov_len;
    }
    *vector++ = (struct iovec){staging + used, MESSAGE_BYTES - used};
    batch->messages[i].msg_hdr = (struct msghdr){.msg_iov = first,
                                                 .msg_iovlen = (gsize) (vector - first),
                                                 .msg_control = &batch->controls[i],
                                                 .msg_controllen = sizeof (Control)};
  }
  batch->messages[0].msg_hdr.msg_name = &batch->sender;
  batch->messages[0].msg_hdr.msg_namelen = sizeof batch->sender;
}

/* The size of the message's packets. */
static gsize
get_segment_bytes (const struct mmsghdr *message)
{
  const struct cmsghdr *control = CMSG_FIRSTHDR (&message->msg_hdr);
  int size = 0;

  if (control != NULL && control->cmsg_level == SOL_UDP && control->cmsg_type == UDP_GRO)
    memcpy (&size, CMSG_DATA (control), sizeof size);
  return size > 0 ? MIN ((guint) size, message->msg_len) : message->msg_len;
}

/* Reads a packet whose body has gone to the place of the forecast's `index`, if it belongs there.
 */
static gboolean
read_in_place (const GgPacketBatch *batch, guint index, const guint8 *header, gsize size,
               GgGvspPacket *packet)
{
  const GgGvspPacket *first = &batch->forecast.first;
  struct iovec place = get_place (batch, index);

  /* Its own bytes go as far as the forecast header does, and the rest is not looked at. */
  if (size <= first->header_bytes || (header[4] & 0x0F) != first->content ||
      (header[4] & GG_GVSP_EXTENDED_ID) != (first->has_extended_ids ? GG_GVSP_EXTENDED_ID : 0) ||
      !gg_gvsp_read_packet (header, size, packet) || (packet->status & GG_GVSP_ERROR) ||
      packet->frame_id != first->frame_id || packet->packet_id != first->packet_id + index ||
      packet->body_bytes > place.iov_len ||
      (first->content == GG_GVSP_PART_DATA &&
       packet->offset != first->offset + index * batch->forecast.packet_bytes))
    return FALSE;
  packet->body = place.iov_base;
  return TRUE;
}

/* Where a packet is in the batch. */
typedef struct {
  guint message;
  gsize offset;
} Position;

/* Adds the packets up to the first that is not as forecast, and returns where that is. */
static Position
add_placed (GgPacketBatch *batch, guint n_received, GgAssembler *assembler,
            GgPacketBatchResult *result)
{
  Position at = {0, 0};

  for (guint index = 0; index < batch->n_forecast && at.message < n_received; index++) {
    const struct mmsghdr *message = &batch->messages[at.message];
    gsize segment_bytes = get_segment_bytes (message);
    gsize size = MIN (segment_bytes, message->msg_len - at.offset);
    GgGvspPacket packet;

    if (index / batch->n_per_message != at.message ||
        (segment_bytes < message->msg_len && segment_bytes != get_stride (batch)) ||
        !read_in_place (batch, index, get_staging (batch, at.message) + at.offset, size, &packet))
      break;
    gg_assembler_add (assembler, &packet, result->time_ns);
    result->n_packets++;
    at.offset += size;
    if (at.offset == message->msg_len)
      at = (Position){at.message + 1, 0};
    /* After a short packet, the next belongs elsewhere. */
    if (size < get_stride (batch))
      break;
  }
  return at;
}

/* Fetches the bodies from `from` on back into the staging area. That must be done for all before
 * any is put in its place, where another may lie. */
static void
gather (GgPacketBatch *batch, guint n_received, Position from)
{
  for (guint i = from.message; i < n_received; i++) {
    const struct mmsghdr *message = &batch->messages[i];
    guint8 *staging = get_staging (batch, i);
    gsize offset = 0;

    for (gsize k = 0; k < message->msg_hdr.msg_iovlen && offset < message->msg_len; k++) {
      const struct iovec *vector = &message->msg_hdr.msg_iov[k];

      if (k % 2 == 1 && (i > from.message || offset >= from.offset))
        memcpy (staging + offset, vector->iov_base,
                MIN (vector->iov_len, message->msg_len - offset));
      offset += vector->iov_len;
    }
  }
}

static void
add_staged (GgPacketBatch *batch, guint n_received, Position at, GgAssembler *assembler,
            GgPacketBatchResult *result)
{
  for (; at.message < n_received; at = (Position){at.message + 1, 0}) {
    const struct mmsghdr *message = &batch->messages[at.message];
    gsize segment_bytes = get_segment_bytes (message);

    for (; at.offset < message->msg_len; at.offset += segment_bytes) {
      GgGvspPacket packet;

      if (gg_gvsp_read_packet (get_staging (batch, at.message) + at.offset,
                               MIN (segment_bytes, message->msg_len - at.offset), &packet))
        gg_assembler_add (assembler, &packet, result->time_ns);
      result->n_packets++;
    }
  }
}

GgPacketBatchResult
gg_packet_batch_receive (GgPacketBatch *batch, int fd, GgAssembler *assembler)
{
  plan (batch, assembler);
  aim (batch);
  int count = recvmmsg (fd, batch->messages, batch->n_messages, MSG_DONTWAIT, NULL);
  guint n_received = (guint) MAX (count, 0);
  GgPacketBatchResult result = {.is_drained = n_received < batch->n_messages,
                                .time_ns = gg_now_ns (),
                                .source_port = g_ntohs (batch->sender.sin_port)};

  Position rest = add_placed (batch, n_received, assembler, &result);
  gather (batch, n_received, rest);
  add_staged (batch, n_received, rest, assembler, &result);

  if (n_received > 0 && result.n_packets >= 2 * n_received)
    batch->merging_credit = MERGING_MEMORY;
  else if (n_received > 0 && batch->merging_credit > 0)
    batch->merging_credit--;
  return result;
}
