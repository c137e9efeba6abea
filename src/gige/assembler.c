#include "gige/assembler.h"

#include "base/clock.h"

/* How long a packet may be overtaken before it counts as missing, and a request go unanswered. */
#define REORDER_NS 300000
#define RETRY_NS 20000000

/* Requests for a frame's end, which a camera that pauses cannot answer. */
#define MAX_TAIL_REQUESTS 5

/* A camera without a clock repeats a leader exactly when its ids restart. */
#define LEADER_MEMORY_NS GG_NS_PER_SECOND

#define N_RECENT 256
#define MAX_PARTS_ON_THE_WIRE 255

typedef struct {
  GList link;
  GgGvspBlock block;
  guint64 n_underruns;
  gint64 heard_ns;       /* of its last new packet, or its successor's first */
  gsize reported_bytes;  /* to the output */
  guint n_examined;      /* packets below this have been asked for, if need be */
  guint n_requested;     /* packets */
  guint n_tail_requests; /* since it was heard */
  gint64 retry_ns, tail_retry_ns;
} Frame;

/* A frame that is closed, or found no buffer. Its further packets are ignored. */
typedef struct {
  gboolean is_used, has_leader;
  guint64 frame_id, ticks;
  gint64 closed_ns;
} Recent;

struct GgAssembler {
  GgAssemblerOutput output;
  const GgPool *pool;
  gsize datagram_bytes;
  gboolean is_line_scan, is_between_frames;
  Frame *frames; /* one for each buffer */
  GgExtent *packets;
  guint max_packets;
  GQueue open;
  Recent recent[N_RECENT];
  gint64 due_ns;
  guint64 n_underruns;
  GgPacketCounts counts;
};

GgAssembler *
gg_assembler_new (const GgPool *pool, gsize datagram_bytes, gboolean is_line_scan,
                  const GgAssemblerOutput *output)
{
  GgAssembler *assembler = g_new0 (GgAssembler, 1);
  gsize body_bytes = datagram_bytes - gg_gvsp_count_header_bytes (TRUE, TRUE);

  assembler->output = *output;
  assembler->pool = pool;
  assembler->datagram_bytes = datagram_bytes;
  assembler->is_line_scan = is_line_scan;
  assembler->is_between_frames = TRUE;
  assembler->due_ns = G_MAXINT64;
  /* Packets may be half as large as expected. */
  assembler->max_packets =
      (guint) (2 * pool->buffer_bytes / body_bytes) + MAX_PARTS_ON_THE_WIRE + 3;
  assembler->frames = g_new0 (Frame, pool->count);
  assembler->packets =
      g_malloc0_n ((gsize) pool->count * assembler->max_packets, sizeof (GgExtent));
  return assembler;
}

void
gg_assembler_free (GgAssembler *assembler)
{
  g_free (assembler->packets);
  g_free (assembler->frames);
  g_free (assembler);
}

static Recent *
get_recent (GgAssembler *assembler, guint64 frame_id)
{
  return &assembler->recent[frame_id % N_RECENT];
}

static void
close_oldest (GgAssembler *assembler, gint64 now_ns)
{
  Frame *frame = g_queue_pop_head_link (&assembler->open)->data;
  GgGvspBlock *block = &frame->block;
  gsize learnt_bytes =
      block->packet_bytes + gg_gvsp_count_header_bytes (block->has_extended_ids, FALSE);

  /* For a later frame whose first data packet is lost. */
  if (block->flaw == NULL && !block->has_parts && block->n_known > 3 &&
      learnt_bytes > assembler->datagram_bytes / 2 &&
      learnt_bytes > gg_gvsp_count_header_bytes (TRUE, TRUE))
    assembler->datagram_bytes = learnt_bytes;
  if (g_strcmp0 (block->flaw, GG_PACKETS_MISSING) == 0)
    assembler->counts.n_missing_packets += block->n_known - block->n_present + !block->has_trailer;
  *get_recent (assembler, block->frame_id) =
      (Recent){TRUE, block->has_leader, block->frame_id, block->leader.ticks, now_ns};
  gg_gvsp_block_clear (block);
  assembler->output.finish (assembler->output.owner, (guint) (frame - assembler->frames), block,
                            frame->n_underruns);
}

static void
close_finished (GgAssembler *assembler, gint64 now_ns)
{
  for (Frame *oldest; (oldest = g_queue_peek_head (&assembler->open)) != NULL &&
                      gg_gvsp_block_is_finished (&oldest->block);)
    close_oldest (assembler, now_ns);
}

static void
hear (Frame *frame, gint64 now_ns)
{
  frame->heard_ns = now_ns;
  frame->n_tail_requests = 0;
}

/* A frame that has waited in vain must not keep the whole pool from the frames behind it. */
static int
take_buffer (GgAssembler *assembler, gint64 now_ns)
{
  close_finished (assembler, now_ns);
  int buffer = assembler->output.take_buffer (assembler->output.owner);
  Frame *oldest = g_queue_peek_head (&assembler->open);

  if (buffer >= 0 || oldest == NULL || now_ns - oldest->heard_ns < RETRY_NS)
    return buffer;
  oldest->block.flaw = GG_PACKETS_MISSING;
  close_finished (assembler, now_ns);
  return assembler->output.take_buffer (assembler->output.owner);
}

static Frame *
open_frame (GgAssembler *assembler, const GgGvspPacket *packet, const GgGvspLeader *leader,
            gint64 now_ns)
{
  const GgAssemblerOutput *output = &assembler->output;
  gboolean is_past =
      leader != NULL && output->is_past (output->owner, packet->frame_id, leader->ticks);
  int buffer = is_past ? -1 : take_buffer (assembler, now_ns);

  if (buffer < 0) {
    assembler->n_underruns += !is_past;
    *get_recent (assembler, packet->frame_id) = (Recent){
        TRUE, leader != NULL, packet->frame_id, leader != NULL ? leader->ticks : 0, now_ns};
    return NULL;
  }
  Frame *previous = g_queue_peek_tail (&assembler->open), *frame = &assembler->frames[buffer];
  if (previous != NULL) {
    hear (previous, now_ns);
    previous->tail_retry_ns = 0;
  }
  assembler->due_ns = MIN (assembler->due_ns, now_ns + (previous != NULL ? REORDER_NS : RETRY_NS));

  *frame = (Frame){.link.data = frame, .n_underruns = assembler->n_underruns, .heard_ns = now_ns};
  gg_gvsp_block_init (&frame->block,
                      (GgBlockMemory){gg_pool_get_buffer (assembler->pool, (guint) buffer),
                                      assembler->pool->buffer_bytes,
                                      assembler->packets + (gsize) buffer * assembler->max_packets,
                                      assembler->max_packets},
                      packet, assembler->datagram_bytes);
  g_queue_push_tail_link (&assembler->open, &frame->link);
  return frame;
}

/* A known id with another time is a new frame: the camera has restarted its ids. */
static Frame *
find_frame (GgAssembler *assembler, const GgGvspPacket *packet, gint64 now_ns)
{
  gboolean is_error = (packet->status & GG_GVSP_ERROR) != 0;
  GgGvspLeader leader;
  gboolean is_leader =
      packet->content == GG_GVSP_LEADER && !is_error && gg_gvsp_read_leader (packet, &leader);

  for (GList *at = assembler->open.tail; at != NULL; at = at->prev) {
    GgGvspBlock *block = &((Frame *) at->data)->block;

    if (block->frame_id != packet->frame_id)
      continue;
    if (!is_leader || !block->has_leader || block->leader.ticks == leader.ticks)
      return at->data;
    if (!gg_gvsp_block_is_finished (block))
      block->flaw = GG_PACKETS_MISSING;
    return open_frame (assembler, packet, &leader, now_ns);
  }

  const Recent *recent = get_recent (assembler, packet->frame_id);
  gboolean is_recent = recent->is_used && recent->frame_id == packet->frame_id;
  gboolean is_new = is_leader && ((recent->has_leader && recent->ticks != leader.ticks) ||
                                  now_ns - recent->closed_ns > LEADER_MEMORY_NS);
  return is_error || (is_recent && !is_new)
             ? NULL
             : open_frame (assembler, packet, is_leader ? &leader : NULL, now_ns);
}

void
gg_assembler_add (GgAssembler *assembler, const GgGvspPacket *packet, gint64 now_ns)
{
  /* No frame has the id 0; test packets do. */
  Frame *frame = packet->frame_id != 0 ? find_frame (assembler, packet, now_ns) : NULL;

  assembler->counts.n_packets++;
  assembler->is_between_frames = packet->content == GG_GVSP_TRAILER;
  if (frame == NULL)
    return;
  if (packet->packet_id > frame->block.n_known)
    assembler->due_ns = MIN (assembler->due_ns, now_ns + REORDER_NS);
  if (gg_gvsp_block_add (&frame->block, packet)) {
    hear (frame, now_ns);
    assembler->counts.n_resent_packets +=
        packet->packet_id < frame->n_examined || packet->status == GG_GVSP_RESENT;
  }
}

static void
request (GgAssembler *assembler, const GgGvspBlock *block, guint first, guint last)
{
  assembler->output.request (
      assembler->output.owner,
      &(GgResendRequest){block->frame_id, block->has_extended_ids, first, last});
}

/* A link that is overloaded is not asked for much more than the frame once again. */
static void
request_holes (GgAssembler *assembler, Frame *frame, gint64 now_ns)
{
  const GgGvspBlock *block = &frame->block;
  guint limit = gg_gvsp_block_estimate_last_packet (block) + 32;
  guint id = MAX (block->n_in_order, now_ns < frame->retry_ns ? frame->n_examined : 0);

  for (; id < block->n_known && frame->n_requested < limit; id++) {
    guint first = id;

    while (!gg_gvsp_block_has_packet (block, id))
      id++;
    if (id == first)
      continue;
    request (assembler, block, first, id - 1);
    frame->n_requested += id - first;
    if (now_ns >= frame->retry_ns)
      frame->retry_ns = now_ns + RETRY_NS;
  }
  frame->n_examined = block->n_known;
}

static void
request_tail (GgAssembler *assembler, Frame *frame, gint64 now_ns)
{
  const GgGvspBlock *block = &frame->block;

  if (block->has_trailer || now_ns < frame->tail_retry_ns ||
      frame->n_tail_requests == MAX_TAIL_REQUESTS || block->n_known == block->memory.max_packets)
    return;
  request (assembler, block, block->n_known, gg_gvsp_block_estimate_last_packet (block));
  frame->n_tail_requests++;
  frame->tail_retry_ns = now_ns + RETRY_NS;
}

/* Returns when to look again. */
static gint64
supervise (GgAssembler *assembler, Frame *frame, gint64 now_ns, gint64 patience_ns)
{
  gboolean is_newest = frame->link.next == NULL;
  gint64 silence_ns = now_ns - frame->heard_ns;
  gboolean has_stopped = silence_ns >= (is_newest ? RETRY_NS : REORDER_NS);

  if ((silence_ns >= patience_ns && !(is_newest && assembler->is_line_scan)) ||
      (assembler->output.request == NULL && !is_newest && has_stopped)) {
    frame->block.flaw = GG_PACKETS_MISSING;
    return G_MAXINT64;
  }
  if (assembler->output.request != NULL) {
    request_holes (assembler, frame, now_ns);
    if (has_stopped)
      request_tail (assembler, frame, now_ns);
  }
  return now_ns + (is_newest || has_stopped ? RETRY_NS / 2 : REORDER_NS);
}

gint64
gg_assembler_update (GgAssembler *assembler, gint64 now_ns, gint64 patience_ns)
{
  if (now_ns >= assembler->due_ns) {
    assembler->due_ns = G_MAXINT64;
    for (GList *at = assembler->open.head; at != NULL; at = at->next) {
      Frame *frame = at->data;
      gint64 due_ns = gg_gvsp_block_is_finished (&frame->block)
                          ? G_MAXINT64
                          : supervise (assembler, frame, now_ns, patience_ns);
      assembler->due_ns = MIN (assembler->due_ns, due_ns);
    }
  }
  close_finished (assembler, now_ns);

  Frame *oldest = g_queue_peek_head (&assembler->open);
  if (oldest == NULL)
    return assembler->due_ns = G_MAXINT64;
  if (oldest->block.complete_bytes > oldest->reported_bytes) {
    oldest->reported_bytes = oldest->block.complete_bytes;
    assembler->output.progress (assembler->output.owner, (guint) (oldest - assembler->frames),
                                &oldest->block);
  }
  return assembler->due_ns;
}

GgForecast
gg_assembler_forecast (const GgAssembler *assembler)
{
  const GList *newest = assembler->open.tail;
  return newest != NULL ? gg_gvsp_block_forecast (&((const Frame *) newest->data)->block)
                        : (GgForecast){0};
}

gboolean
gg_assembler_is_between_frames (const GgAssembler *assembler)
{
  return assembler->is_between_frames;
}

GgPacketCounts
gg_assembler_get_counts (const GgAssembler *assembler)
{
  return assembler->counts;
}
