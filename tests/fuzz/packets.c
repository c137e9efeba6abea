/* A camera's stream packets, through the direct receiver's batches and assembler. Each packet
 * follows two bytes: its length, and how many milliseconds pass before the receiver next runs.
 * Bytes that have been reported as complete must never change. */
#include "fuzz/fuzz.h"

#include "base/clock.h"
#include "transport/linux/packet-batch.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define N_BUFFERS 2
#define PAYLOAD 300
#define DATAGRAM 72

typedef struct {
  gboolean is_taken[N_BUFFERS];
  guint8 reported[PAYLOAD];
  gsize n_reported;
} Receiver;

static int
take_buffer (gpointer owner)
{
  Receiver *receiver = owner;
  int buffer = !receiver->is_taken[0] ? 0 : !receiver->is_taken[1] ? 1 : -1;

  if (buffer >= 0)
    receiver->is_taken[buffer] = TRUE;
  return buffer;
}

static gboolean
is_past (gpointer owner G_GNUC_UNUSED, guint64 frame_id G_GNUC_UNUSED, guint64 ticks)
{
  return ticks == 0xFF;
}

static void
note_progress (gpointer owner, guint buffer, const GgGvspBlock *block)
{
  Receiver *receiver = owner;

  g_assert_true (receiver->is_taken[buffer] && block->complete_bytes <= block->end_bytes &&
                 block->end_bytes <= PAYLOAD && block->complete_bytes >= receiver->n_reported);
  g_assert_true (memcmp (receiver->reported, block->memory.data, receiver->n_reported) == 0);
  memcpy (receiver->reported, block->memory.data, receiver->n_reported = block->complete_bytes);
}

static void
finish (gpointer owner, guint buffer, const GgGvspBlock *block, guint64 n_underruns G_GNUC_UNUSED)
{
  Receiver *receiver = owner;
  const GgPayloadInfo *payload = &block->leader.payload;

  note_progress (owner, buffer, block);
  g_assert_true (block->flaw != NULL ||
                 (block->has_leader && payload->image_offset + payload->image_bytes <= PAYLOAD &&
                  (block->has_parts || block->complete_bytes == block->end_bytes)));
  receiver->n_reported = 0;
  receiver->is_taken[buffer] = FALSE;
}

static void
check_request (gpointer owner G_GNUC_UNUSED, const GgResendRequest *request)
{
  g_assert_cmpuint (request->first, <=, request->last);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static GgPacketBatch *batch;
  gsize memory_bytes = gg_pool_measure (N_BUFFERS, PAYLOAD);
  guint8 *memory = g_malloc0 (memory_bytes);
  GgPool *pool = gg_pool_new (memory, N_BUFFERS, PAYLOAD, g_free, memory);
  Receiver receiver = {0};
  GgAssemblerOutput output = {take_buffer, is_past,       note_progress,
                              finish,      check_request, &receiver};
  GgAssembler *assembler = gg_assembler_new (pool, DATAGRAM, size % 2 == 0, &output);
  gint64 skipped_ns = 0;
  int fds[2];

  batch = batch != NULL ? batch : gg_packet_batch_new ();
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_DGRAM, 0, fds));
  for (gsize at = 0; at + 2 < size; at += 2 + data[at]) {
    gsize length = MIN (data[at], size - at - 2);

    send (fds[0], data + at + 2, length, MSG_DONTWAIT);
    skipped_ns += data[at + 1] * G_GINT64_CONSTANT (1000000);
    for (gboolean is_drained = data[at + 1] == 0 && at + 2 + length < size; !is_drained;) {
      is_drained = gg_packet_batch_receive (batch, fds[1], assembler).is_drained;
      gg_assembler_update (assembler, gg_now_ns () + skipped_ns, GG_NS_PER_SECOND);
    }
  }
  for (gsize at = 0; at < memory_bytes; at++)
    g_assert_true (at % (memory_bytes / N_BUFFERS) < PAYLOAD || memory[at] == 0);

  close (fds[0]);
  close (fds[1]);
  gg_assembler_free (assembler);
  gg_pool_unref (pool);
  return 0;
}
