/* Finding the image in a filled buffer, and distrusting what the camera says of it. */
#pragma once

#include "camera/chunks.h"
#include "genicam/formats.h"
#include "transport/transport.h"

typedef struct {
  GgFormatNames *formats;
  GgChunkReader *chunks; /* NULL if they are off */
  gboolean is_line_scan; /* a frame may end before the height that its leader gives */

  /* What the features say, for payloads that announce no geometry. */
  GgFormat format;
  guint width, height;
  gint x, y; /* atomic, as they may change during an acquisition */
  GgReadout readout;
  gint is_reversed[2]; /* atomic: this may change during an acquisition */
} GgPayloadRules;

/* These two talk to the camera. `layout` is what its features have just said. */
void gg_payload_rules_init (GgPayloadRules *rules, const GgTree *tree, const GgLayout *layout);
void gg_payload_rules_follow_offsets (GgPayloadRules *rules, const GgTree *tree);

void gg_payload_rules_clear (GgPayloadRules *rules);

/* Sets the frame's offset, size, layout and chunks, or says why the buffer has no usable image.
 * Whether the bytes cover the image is left to the plan. */
gboolean gg_payload_read (const GgReceipt *receipt, const GgPayloadRules *rules, GgRawFrame *raw,
                          GError **error);

/* The same from the leader alone, for a frame that is still arriving. It may turn out otherwise. */
gboolean gg_payload_foresee (const GgReceipt *receipt, const GgPayloadRules *rules,
                             GgRawFrame *raw);

void gg_payload_rules_follow_reversal (GgPayloadRules *rules, const GgTree *tree);

/* A feature as a whole number, or 0 if it is absent. Both talk to the camera. */
guint32 gg_tree_get_count (const GgTree *tree, const char *name);
GgReadout gg_read_readout (const GgTree *tree);
