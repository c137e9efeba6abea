/* The simulator's control packets, each after a byte with its length. The simulator has no socket,
 * so whatever it is told, nothing is sent. */
#include "fuzz/fuzz.h"

#include "sim/control.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  static const struct sockaddr_in peer = {.sin_family = AF_INET, .sin_port = 1};
  GgModel *model = gg_model_new (gg_picture_new (32, 16, 3, GG_SAMPLE_U8, NULL), "FUZZ", TRUE);
  GgSender *sender = gg_sender_new (model, -1);
  GgControl *control = gg_control_new (model, sender, 0x7F000002);
  guint8 answer[GG_CONTROL_PACKET_BYTES];

  for (gsize at = 0; at + 1 < size; at += 1 + data[at]) {
    gsize length = MIN (data[at], size - at - 1);
    g_autofree guint8 *request = g_memdup2 (data + at + 1, length);

    g_assert_cmpuint (gg_control_handle (control, &peer, request, length, answer), <=,
                      sizeof answer);
    gg_control_supervise (control);
    if (gg_model_get_payload_bytes (model) < 10000)
      gg_sender_work (sender);
  }
  gg_control_free (control);
  gg_sender_free (sender);
  gg_model_free (model);
  return 0;
}
