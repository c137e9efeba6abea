/* The simulator's control packets, each after a byte with its length. The simulator has no socket,
 * so whatever it is told, nothing is sent. */
#include "fuzz/fuzz.h"

#include "sim/control.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const GgEndpoint peer = {.port = 1};
  GgModel *model = gg_model_new (gg_picture_new (32, 16, 3, GG_SAMPLE_U8, NULL), "FUZZ", TRUE);
  GgSender *sender = gg_sender_new (model, -1);
  GgControl control = {0};
  guint8 answer[GG_GVCP_PACKET_BYTES];

  gg_bootstrap_init (&control.bootstrap, model, sender, 0x7F000002);
  for (gsize at = 0; at + 1 < size; at += 1 + data[at]) {
    gsize length = MIN (data[at], size - at - 1);
    g_autofree guint8 *request = g_memdup2 (data + at + 1, length);

    g_assert_cmpuint (gg_control_handle (&control, &peer, request, length, answer), <=,
                      sizeof answer);
    gg_bootstrap_supervise (&control.bootstrap);
    if (gg_model_get_payload_bytes (model) < 10000)
      gg_sender_work (sender);
  }
  gg_sender_free (sender);
  gg_model_free (model);
  return 0;
}
