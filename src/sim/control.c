#include "sim/control.h"

#include "base/clock.h"
#include "sim/wire.h"

#include <string.h>

enum {
  KEY = 0x42,
  HEADER_BYTES = 8,
  WANTS_ANSWER = 0x01,
  EXTENDED_IDS = 0x10
};
enum {
  DISCOVER = 0x02,
  RESEND = 0x40,
  READ_REGISTERS = 0x80,
  WRITE_REGISTERS = 0x82,
  READ_MEMORY = 0x84,
  WRITE_MEMORY = 0x86,
};
enum {
  SUCCESS = 0,
  NOT_IMPLEMENTED = 0x8001,
  INVALID_PARAMETER = 0x8002,
  INVALID_ADDRESS = 0x8003,
  WRITE_PROTECT = 0x8004,
  ACCESS_DENIED = 0x8006,
};
enum {
  DISCOVERY_BYTES = 0xF8,
  CAPABILITIES = 0x934,
  HEARTBEAT_MS = 0x938,
  PRIVILEGE = 0xA00,
  HOST_PORT = 0xD00,
  PACKET_SIZE = 0xD04,
  PACKET_DELAY = 0xD08,
  HOST_ADDRESS = 0xD18,
  CHANNEL_CONFIGURATION = 0xD24,
  BOOTSTRAP_BYTES = 0xD40,
};
#define FIRE_TEST_PACKET 0x80000000u

struct GgControl {
  GgModel *model;
  GgSender *sender;
  guint32 address;
  guint n_boots;
  guint8 bootstrap[BOOTSTRAP_BYTES];
  struct sockaddr_in controller;
  gint64 heard_ns;
  /* A repeated write is answered again but not done again: it may be a trigger. */
  guint16 last_write_id, last_write_status;
};

static const guint16 model_statuses[] = {[GG_SIM_OK] = SUCCESS,
                                         [GG_SIM_BAD_ADDRESS] = INVALID_ADDRESS,
                                         [GG_SIM_BAD_VALUE] = INVALID_PARAMETER,
                                         [GG_SIM_PROTECTED] = WRITE_PROTECT};

static guint32
get_register (const GgControl *control, guint address)
{
  return (guint32) gg_wire_get (control->bootstrap + address, 4);
}

static void
set_register (GgControl *control, guint address, guint32 value)
{
  gg_wire_put (control->bootstrap + address, 4, value);
  gg_sender_aim (control->sender, get_register (control, HOST_ADDRESS),
                 (guint16) get_register (control, HOST_PORT),
                 get_register (control, PACKET_SIZE) & 0xFFFF);
}

static void
boot (GgControl *control)
{
  const GgModel *model = control->model;
  char *text = (char *) control->bootstrap;
  const guint32 registers[][2] = {
      {0x000, 0x00020000},       /* version 2.0 */
      {0x004, 0x80000001},       /* big-endian, UTF-8 */
      {0x008, 0x0200},           /* a locally administered MAC address... */
      {0x00C, control->address}, /* ...that ends in the IP address */
      {0x024, control->address},
      {0x034, control->address >> 24 == 127 ? 0xFF000000 : 0xFFFFFF00},
      {0x600, 1},                 /* network interfaces */
      {0x904, 1},                 /* stream channels */
      {CAPABILITIES, 0x40000007}, /* serial number, resend, memory writes, several registers */
      {HEARTBEAT_MS, 3000},
      {0x940, 1000000000}, /* timestamp ticks a second */
      {PACKET_SIZE, 1500},
      {0xD1C, gg_sender_get_port (control->sender)},
  };

  memset (control->bootstrap, 0, sizeof control->bootstrap);
  for (gsize i = 0; i < G_N_ELEMENTS (registers); i++)
    set_register (control, registers[i][0], registers[i][1]);
  g_strlcpy (text + 0x48, model->strings[GG_SIM_VENDOR], 32);
  g_strlcpy (text + 0x68, model->strings[GG_SIM_MODEL], 32);
  g_strlcpy (text + 0x88, GG_VERSION, 32);
  g_strlcpy (text + 0xD8, model->strings[GG_SIM_SERIAL], 16);
  g_snprintf (text + 0x200, 512, "Local:simulator.xml;%x;%zx", GG_SIM_XML_ADDRESS,
              strlen (model->xml));
  control->n_boots = model->n_boots;
}

GgControl *
gg_control_new (GgModel *model, GgSender *sender, guint32 address)
{
  GgControl *control = g_new (GgControl, 1);
  *control = (GgControl){.model = model, .sender = sender, .address = address};
  boot (control);
  return control;
}

void
gg_control_free (GgControl *control)
{
  g_free (control);
}

static gboolean
is_controlled (const GgControl *control)
{
  return get_register (control, PRIVILEGE) != 0;
}

static gboolean
is_controller (const GgControl *control, const struct sockaddr_in *peer)
{
  return is_controlled (control) && peer->sin_port == control->controller.sin_port &&
         peer->sin_addr.s_addr == control->controller.sin_addr.s_addr;
}

static void
release (GgControl *control)
{
  set_register (control, PRIVILEGE, 0);
  set_register (control, HOST_PORT, 0);
  gg_model_set (control->model, GG_SIM_STOP, 1);
  gg_model_set (control->model, GG_SIM_PARAMS_LOCKED, 0);
}

gint64
gg_control_supervise (GgControl *control)
{
  gint64 expiry_ns = control->heard_ns + get_register (control, HEARTBEAT_MS) * (gint64) 1000000;

  if (control->n_boots != control->model->n_boots)
    boot (control);
  if (is_controlled (control) && gg_now_ns () >= expiry_ns)
    release (control);
  return is_controlled (control) ? expiry_ns : G_MAXINT64;
}

static guint16
read_memory (GgControl *control, guint64 address, guint8 *bytes, gsize size)
{
  if (address + size > BOOTSTRAP_BYTES)
    return model_statuses[gg_model_read (control->model, address, bytes, size)];
  g_strlcpy ((char *) control->bootstrap + 0xE8, control->model->strings[GG_SIM_USER_ID], 16);
  memcpy (bytes, control->bootstrap + address, size);
  return SUCCESS;
}

static guint16
write_bootstrap (GgControl *control, const struct sockaddr_in *peer, guint address, guint32 value)
{
  switch (address) {
  case PRIVILEGE:
    control->controller = *peer;
    control->heard_ns = gg_now_ns ();
    set_register (control, PRIVILEGE, value & 3);
    if (!is_controlled (control))
      release (control);
    return SUCCESS;
  case PACKET_SIZE:
    set_register (control, address, (value & 0x40000000) | CLAMP (value & 0xFFFC, 576, 9000));
    if (value & FIRE_TEST_PACKET)
      gg_sender_send_test_packet (control->sender);
    return SUCCESS;
  case HEARTBEAT_MS:
    set_register (control, address, MAX (value, 500));
    return SUCCESS;
  case HOST_PORT:
  case HOST_ADDRESS:
  case PACKET_DELAY:
  case CHANNEL_CONFIGURATION:
    set_register (control, address, value);
    return SUCCESS;
  default:
    return WRITE_PROTECT;
  }
}

static guint16
write_memory (GgControl *control, const struct sockaddr_in *peer, guint64 address,
              const guint8 *bytes, gsize size)
{
  if (!is_controller (control, peer) && (is_controlled (control) || address != PRIVILEGE))
    return ACCESS_DENIED;
  if (address >= BOOTSTRAP_BYTES)
    return model_statuses[gg_model_write (control->model, address, bytes, size)];
  if (size != 4)
    return INVALID_PARAMETER;
  return write_bootstrap (control, peer, (guint) address, (guint32) gg_wire_get (bytes, 4));
}

typedef struct {
  const struct sockaddr_in *peer;
  const guint8 *body;
  gsize size;
  guint8 *answer;
  gsize answer_size;
} Exchange;

static guint16
serve_read (GgControl *control, guint command, Exchange *x)
{
  guint16 status = SUCCESS;

  if (command == DISCOVER)
    return read_memory (control, 0, x->answer, x->answer_size = DISCOVERY_BYTES);
  if (command == READ_REGISTERS) {
    for (; x->answer_size + 4 <= x->size && status == SUCCESS; x->answer_size += 4)
      status = read_memory (control, gg_wire_get (x->body + x->answer_size, 4),
                            x->answer + x->answer_size, 4);
    return status;
  }

  gsize count = x->size == 8 ? gg_wire_get (x->body + 6, 2) : 0;
  if (count == 0 || count > GG_CONTROL_PACKET_BYTES - HEADER_BYTES - 4)
    return INVALID_PARAMETER;
  memcpy (x->answer, x->body, 4);
  x->answer_size = 4 + count;
  return read_memory (control, gg_wire_get (x->body, 4), x->answer + 4, count);
}

static guint16
serve_write (GgControl *control, guint command, guint16 id, Exchange *x)
{
  guint16 status = x->size >= 8 ? SUCCESS : INVALID_PARAMETER;

  x->answer_size = 4;
  gg_wire_put (x->answer, 4, command == WRITE_MEMORY ? x->size - 4 : x->size / 8);
  if (is_controller (control, x->peer) && id == control->last_write_id)
    return control->last_write_status;

  if (command == WRITE_MEMORY && status == SUCCESS)
    status = write_memory (control, x->peer, gg_wire_get (x->body, 4), x->body + 4, x->size - 4);
  for (gsize at = 0; command == WRITE_REGISTERS && at + 8 <= x->size && status == SUCCESS; at += 8)
    status = write_memory (control, x->peer, gg_wire_get (x->body + at, 4), x->body + at + 4, 4);
  if (is_controller (control, x->peer)) {
    control->last_write_id = id;
    control->last_write_status = status;
  }
  return status;
}

static void
serve_resend (GgControl *control, gboolean is_extended, const Exchange *x)
{
  if (x->size >= (is_extended ? 20u : 12u) && is_controlled (control) &&
      x->peer->sin_addr.s_addr == control->controller.sin_addr.s_addr)
    gg_sender_resend (control->sender,
                      is_extended ? gg_wire_get (x->body + 12, 8) : gg_wire_get (x->body + 2, 2),
                      (guint) gg_wire_get (x->body + 4, 4), (guint) gg_wire_get (x->body + 8, 4));
}

gboolean
gg_control_is_discovery (const guint8 *request, gsize size)
{
  return size >= HEADER_BYTES && gg_wire_get (request + 2, 2) == DISCOVER;
}

gsize
gg_control_handle (GgControl *control, const struct sockaddr_in *peer, const guint8 *request,
                   gsize size, guint8 answer[GG_CONTROL_PACKET_BYTES])
{
  if (size < HEADER_BYTES || size > GG_CONTROL_PACKET_BYTES || request[0] != KEY ||
      gg_wire_get (request + 4, 2) > size - HEADER_BYTES)
    return 0;

  guint command = (guint) gg_wire_get (request + 2, 2);
  guint16 id = (guint16) gg_wire_get (request + 6, 2), status = NOT_IMPLEMENTED;
  Exchange x = {peer, request + HEADER_BYTES, gg_wire_get (request + 4, 2), answer + HEADER_BYTES,
                0};

  if (is_controller (control, peer))
    control->heard_ns = gg_now_ns ();
  if (command == RESEND)
    serve_resend (control, request[1] & EXTENDED_IDS, &x);
  else if (command == DISCOVER || command == READ_REGISTERS || command == READ_MEMORY)
    status = serve_read (control, command, &x);
  else if (command == WRITE_REGISTERS || command == WRITE_MEMORY)
    status = serve_write (control, command, id, &x);

  if (command == RESEND || !(request[1] & WANTS_ANSWER))
    return 0;
  if (status != SUCCESS)
    x.answer_size = 0;
  gg_wire_put (gg_wire_put (answer, 2, status), 2, command + 1);
  gg_wire_put (gg_wire_put (answer + 4, 2, x.answer_size), 2, id);
  return HEADER_BYTES + x.answer_size;
}
