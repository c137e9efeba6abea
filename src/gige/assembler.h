/* GgAssembler: sorts a camera's packets into frames, asks for those that are missing, and gives the
 * frames out in the order in which they began. It has no socket, thread or clock of its own. */
#pragma once

#include "gige/block.h"
#include "memory/pool.h"

typedef struct GgAssembler GgAssembler;

typedef struct {
  /* A free buffer's index, or -1. */
  int (*take_buffer) (gpointer owner);
  /* Whether a leader is that of a frame which has been given out or counted long ago. */
  gboolean (*is_past) (gpointer owner, guint64 frame_id, guint64 ticks);
  /* Of the oldest open frame, as `complete_bytes` grows. */
  void (*progress) (gpointer owner, guint buffer, const GgGvspBlock *block);
  /* Hands the buffer over. `n_underruns` counts the earlier frames that found no buffer. */
  void (*finish) (gpointer owner, guint buffer, const GgGvspBlock *block, guint64 n_underruns);
  /* NULL if the camera cannot send packets again. */
  void (*request) (gpointer owner, const GgResendRequest *request);
  gpointer owner;
} GgAssemblerOutput;

typedef struct {
  guint64 n_packets, n_missing_packets, n_resent_packets;
} GgPacketCounts;

/* `datagram_bytes` is the packet size without the IP and UDP headers. A line-scan frame may pause
 * for any time, as long as no other has begun. */
GgAssembler *gg_assembler_new (const GgPool *pool, gsize datagram_bytes, gboolean is_line_scan,
                               const GgAssemblerOutput *output);
void gg_assembler_free (GgAssembler *assembler);

void gg_assembler_add (GgAssembler *assembler, const GgGvspPacket *packet, gint64 now_ns);

/* After some packets, and by the time that it returns. Gives up on frames that have been silent for
 * `patience_ns`, sends requests, and gives out what is finished. */
gint64 gg_assembler_update (GgAssembler *assembler, gint64 now_ns, gint64 patience_ns);

/* Of the newest frame. */
GgForecast gg_assembler_forecast (const GgAssembler *assembler);

/* Whether the last packet was a trailer, so that a leader is to be expected. */
gboolean gg_assembler_is_between_frames (const GgAssembler *assembler);

GgPacketCounts gg_assembler_get_counts (const GgAssembler *assembler);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GgAssembler, gg_assembler_free)
