#include "sim/control.h"

#include "base/clock.h"

#include <string.h>

/* The packet is for another camera. */
#define IGNORED 0xFFFF

typedef struct {
  const GgEndpoint *peer;
  const guint8 *body;
  gsize size;
  guint8 *answer;
  gsize answer_size;
} Exchange;

static guint16
serve_read (GgControl *control, guint command, Exchange *x)
{
  guint16 status = GG_GVCP_SUCCESS;

  if (command == GG_GVCP_DISCOVER) {
    gg_bootstrap_identify (&control->bootstrap, x->answer);
    x->answer_size = GG_GVCP_DISCOVERY_BYTES;
    return status;
  }
  if (command == GG_GVCP_READ_REGISTERS) {
    for (; x->answer_size + 4 <= x->size && status == GG_GVCP_SUCCESS; x->answer_size += 4)
      status = gg_bootstrap_read (&control->bootstrap, x->peer,
                                  gg_wire_get (x->body + x->answer_size, 4),
                                  x->answer + x->answer_size, 4);
    return status;
  }

  gsize count = x->size == 8 ? gg_wire_get (x->body + 6, 2) : 0;
  if (count == 0 || count > GG_GVCP_PACKET_BYTES - GG_GVCP_HEADER_BYTES - 4)
    return GG_GVCP_INVALID_PARAMETER;
  memcpy (x->answer, x->body, 4);
  x->answer_size = 4 + count;
  return gg_bootstrap_read (&control->bootstrap, x->peer, gg_wire_get (x->body, 4), x->answer + 4,
                            count);
}

static guint16
serve_write (GgControl *control, guint command, guint16 id, Exchange *x)
{
  guint16 status = x->size >= 8 ? GG_GVCP_SUCCESS : GG_GVCP_INVALID_PARAMETER;

  x->answer_size = 4;
  gg_wire_put (x->answer, 4, command == GG_GVCP_WRITE_MEMORY ? x->size - 4 : x->size / 8);
  if (gg_bootstrap_is_controller (&control->bootstrap, x->peer) && id == control->last_write_id)
    return control->last_write_status;

  if (command == GG_GVCP_WRITE_MEMORY && status == GG_GVCP_SUCCESS)
    status = gg_bootstrap_write (&control->bootstrap, x->peer, gg_wire_get (x->body, 4),
                                 x->body + 4, x->size - 4);
  for (gsize at = 0;
       command == GG_GVCP_WRITE_REGISTERS && at + 8 <= x->size && status == GG_GVCP_SUCCESS;
       at += 8)
    status = gg_bootstrap_write (&control->bootstrap, x->peer, gg_wire_get (x->body + at, 4),
                                 x->body + at + 4, 4);
  if (gg_bootstrap_is_controller (&control->bootstrap, x->peer)) {
    control->last_write_id = id;
    control->last_write_status = status;
  }
  return status;
}

static void
serve_resend (GgControl *control, gboolean is_extended, const Exchange *x)
{
  if (x->size >= (is_extended ? 20u : 12u) && gg_bootstrap_is_controlled (&control->bootstrap) &&
      x->peer->address == control->bootstrap.controller.address)
    gg_sender_resend (control->bootstrap.sender,
                      is_extended ? gg_wire_get (x->body + 12, 8) : gg_wire_get (x->body + 2, 2),
                      (guint) gg_wire_get (x->body + 4, 4), (guint) gg_wire_get (x->body + 8, 4));
}

static guint16
serve_force_ip (GgControl *control, const Exchange *x)
{
  if (x->size < GG_GVCP_FORCE_IP_BYTES || gg_wire_get (x->body + 2, 6) != control->bootstrap.mac ||
      gg_bootstrap_is_controlled (&control->bootstrap))
    return IGNORED;

  guint32 address = (guint32) gg_wire_get (x->body + 20, 4);
  if (address != control->bootstrap.address &&
      (control->rebind == NULL || !control->rebind (control->owner, address)))
    return GG_GVCP_INVALID_PARAMETER;
  gg_bootstrap_move (&control->bootstrap, address, (guint32) gg_wire_get (x->body + 36, 4));
  return GG_GVCP_SUCCESS;
}

static gboolean
is_addressed (const GgModel *model, guint signal, const Exchange *x)
{
  return (double) gg_wire_get (x->body, 4) == model->values[GG_SIM_ACTION_DEVICE_KEY][0] &&
         (double) gg_wire_get (x->body + 4, 4) == model->values[GG_SIM_ACTION_GROUP_KEY][signal] &&
         (gg_wire_get (x->body + 8, 4) & (guint32) model->values[GG_SIM_ACTION_GROUP_MASK][signal]);
}

static guint16
serve_action (GgControl *control, gboolean is_scheduled, const Exchange *x)
{
  GgModel *model = control->bootstrap.model;
  gint64 now_ns = gg_now_ns (), when_ns = now_ns;
  guint16 status = IGNORED;

  if (x->size < (is_scheduled ? 20u : 12u) || !gg_bootstrap_is_controlled (&control->bootstrap))
    return IGNORED;
  for (guint signal = 0; signal < gg_sim_feature_count_values (GG_SIM_ACTION_SELECTOR); signal++) {
    if (!is_addressed (model, signal, x))
      continue;
    if (is_scheduled &&
        !gg_model_translate_ptp_time (model, gg_wire_get (x->body + 12, 8), &when_ns))
      return GG_GVCP_NO_REFERENCE_TIME;
    if (is_scheduled && model->n_triggers == GG_SIM_MAX_TRIGGERS)
      return GG_GVCP_OVERFLOW;
    /* An action that comes late is still carried out. */
    status = when_ns < now_ns ? GG_GVCP_ACTION_LATE : GG_GVCP_SUCCESS;
    gg_model_signal (model, GG_SIM_SOURCE_ACTION0 + (int) signal, MAX (when_ns, now_ns));
  }
  return status;
}

gboolean
gg_control_is_for_all (const guint8 *request, gsize size)
{
  guint64 command = size >= GG_GVCP_HEADER_BYTES ? gg_wire_get (request + 2, 2) : 0;
  return command == GG_GVCP_DISCOVER || command == GG_GVCP_FORCE_IP || command == GG_GVCP_ACTION;
}

gsize
gg_control_handle (GgControl *control, const GgEndpoint *peer, const guint8 *request, gsize size,
                   guint8 answer[GG_GVCP_PACKET_BYTES])
{
  if (size < GG_GVCP_HEADER_BYTES || size > GG_GVCP_PACKET_BYTES || request[0] != GG_GVCP_KEY ||
      gg_wire_get (request + 4, 2) > size - GG_GVCP_HEADER_BYTES)
    return 0;

  guint command = (guint) gg_wire_get (request + 2, 2);
  guint16 id = (guint16) gg_wire_get (request + 6, 2), status = GG_GVCP_NOT_IMPLEMENTED;
  Exchange x = {peer, request + GG_GVCP_HEADER_BYTES, gg_wire_get (request + 4, 2),
                answer + GG_GVCP_HEADER_BYTES, 0};

  if (gg_bootstrap_is_controller (&control->bootstrap, peer))
    control->bootstrap.heard_ns = gg_now_ns ();
  if (command == GG_GVCP_RESEND)
    serve_resend (control, request[1] & GG_GVCP_HAS_EXTENDED_IDS, &x);
  else if (command == GG_GVCP_DISCOVER || command == GG_GVCP_READ_REGISTERS ||
           command == GG_GVCP_READ_MEMORY)
    status = serve_read (control, command, &x);
  else if (command == GG_GVCP_WRITE_REGISTERS || command == GG_GVCP_WRITE_MEMORY)
    status = serve_write (control, command, id, &x);
  else if (command == GG_GVCP_FORCE_IP)
    status = serve_force_ip (control, &x);
  else if (command == GG_GVCP_ACTION)
    status = serve_action (control, request[1] & GG_GVCP_IS_SCHEDULED, &x);

  if (command == GG_GVCP_RESEND || status == IGNORED || !(request[1] & GG_GVCP_WANTS_ANSWER))
    return 0;
  if (status != GG_GVCP_SUCCESS)
    x.answer_size = 0;
  gg_wire_put (gg_wire_put (answer, 2, status), 2, command + 1);
  gg_wire_put (gg_wire_put (answer + 4, 2, x.answer_size), 2, id);
  return GG_GVCP_HEADER_BYTES + x.answer_size;
}
