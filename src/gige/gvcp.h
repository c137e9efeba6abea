/* The GigE Vision control protocol: its packets and bootstrap registers, and a socket that speaks
 * it for what Aravis does not. Addresses are in host byte order. */
#pragma once

#include "gige/wire.h"
#include "platform/udp.h"

#define GG_GVCP_PORT 3956
#define GG_GVCP_KEY 0x42
#define GG_GVCP_HEADER_BYTES 8
#define GG_GVCP_PACKET_BYTES 576
#define GG_GVCP_DISCOVERY_BYTES 0xF8
#define GG_GVCP_FORCE_IP_BYTES 56

/* IP and UDP headers, which a stream's packet size includes. */
#define GG_UDP_OVERHEAD 28

/* An answer's code is its command's plus one. */
enum {
  GG_GVCP_DISCOVER = 0x02,
  GG_GVCP_FORCE_IP = 0x04,
  GG_GVCP_RESEND = 0x40,
  GG_GVCP_READ_REGISTERS = 0x80,
  GG_GVCP_WRITE_REGISTERS = 0x82,
  GG_GVCP_READ_MEMORY = 0x84,
  GG_GVCP_WRITE_MEMORY = 0x86,
  GG_GVCP_ACTION = 0x100,
};

/* Flags. All but the first depend on the command. */
enum {
  GG_GVCP_WANTS_ANSWER = 0x01,
  GG_GVCP_ALLOWS_BROADCAST_ANSWER = 0x10,
  GG_GVCP_HAS_EXTENDED_IDS = 0x10,
  GG_GVCP_IS_SCHEDULED = 0x80,
};

enum {
  GG_GVCP_NO_ANSWER = -1,
  GG_GVCP_SUCCESS = 0,
  GG_GVCP_NOT_IMPLEMENTED = 0x8001,
  GG_GVCP_INVALID_PARAMETER = 0x8002,
  GG_GVCP_INVALID_ADDRESS = 0x8003,
  GG_GVCP_WRITE_PROTECT = 0x8004,
  GG_GVCP_ACCESS_DENIED = 0x8006,
  GG_GVCP_NO_REFERENCE_TIME = 0x8013,
  GG_GVCP_OVERFLOW = 0x8015,
  GG_GVCP_ACTION_LATE = 0x8016,
};

enum {
  GG_GVBS_VERSION = 0x000,
  GG_GVBS_DEVICE_MODE = 0x004,
  GG_GVBS_MAC = 0x00A, /* six bytes */
  GG_GVBS_IP_CAPABILITIES = 0x010,
  GG_GVBS_IP_CONFIGURATION = 0x014,
  GG_GVBS_ADDRESS = 0x024,
  GG_GVBS_MASK = 0x034,
  GG_GVBS_VENDOR = 0x048,
  GG_GVBS_MODEL = 0x068,
  GG_GVBS_DEVICE_VERSION = 0x088,
  GG_GVBS_SERIAL = 0x0D8,
  GG_GVBS_USER_NAME = 0x0E8,
  GG_GVBS_URL = 0x200,
  GG_GVBS_N_INTERFACES = 0x600,
  GG_GVBS_PERSISTENT_ADDRESS = 0x64C,
  GG_GVBS_PERSISTENT_MASK = 0x65C,
  GG_GVBS_PERSISTENT_GATEWAY = 0x66C,
  GG_GVBS_N_STREAM_CHANNELS = 0x904,
  GG_GVBS_CAPABILITIES = 0x934,
  GG_GVBS_HEARTBEAT_MS = 0x938,
  GG_GVBS_TICK_FREQUENCY = 0x93C, /* eight bytes */
  GG_GVBS_TIMESTAMP_CONTROL = 0x944,
  GG_GVBS_TIMESTAMP = 0x948, /* eight bytes */
  GG_GVBS_PRIVILEGE = 0xA00,
  GG_GVBS_CONTROLLER_PORT = 0xA04,
  GG_GVBS_CONTROLLER_ADDRESS = 0xA14,
  GG_GVBS_HOST_PORT = 0xD00,
  GG_GVBS_PACKET_SIZE = 0xD04,
  GG_GVBS_PACKET_DELAY = 0xD08,
  GG_GVBS_HOST_ADDRESS = 0xD18,
  GG_GVBS_SOURCE_PORT = 0xD1C,
  GG_GVBS_CHANNEL_CONFIGURATION = 0xD24,
  GG_GVBS_BYTES = 0xD40, /* up to the end of the first stream channel */
};

/* Bits of those registers. */
#define GG_GVBS_PERSISTENT_IP 1u
#define GG_GVBS_CAN_RESEND 4u
#define GG_GVBS_LATCH 2u
#define GG_GVBS_EXCLUSIVE 1u
#define GG_GVBS_CONTROL 2u
#define GG_GVBS_FIRE_TEST_PACKET 0x80000000u
#define GG_GVBS_DO_NOT_FRAGMENT 0x40000000u

typedef struct {
  GgSocket socket;
  guint16 last_id;
} GgGvcp;

typedef struct {
  guint command, flags;
  const guint8 *body;
  gsize size;
  const GgHostAddress *via; /* or NULL, to go by the routes */
} GgRequest;

typedef struct {
  int status;
  guint32 sender;
  guint interface;
  gsize size;
  guint8 body[GG_GVCP_PACKET_BYTES];
} GgAnswer;

/* Fails with GG_ERROR_IO. */
gboolean gg_gvcp_open (GgGvcp *gvcp, GError **error);
void gg_gvcp_close (GgGvcp *gvcp);

/* Gives the requests that follow a new id; answers to earlier ones are then passed over. */
void gg_gvcp_begin (GgGvcp *gvcp);

/* FALSE with errno set. */
gboolean gg_gvcp_send (GgGvcp *gvcp, guint32 address, const GgRequest *request);

/* The next answer to `command`, or FALSE at the deadline. */
gboolean gg_gvcp_receive (GgGvcp *gvcp, guint command, gint64 deadline_us, GgAnswer *answer);

/* Asks one camera, up to five times. Returns the status. */
int gg_gvcp_read (GgGvcp *gvcp, guint32 camera, guint32 address, guint32 *value);
int gg_gvcp_write (GgGvcp *gvcp, guint32 camera, guint32 address, guint32 value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgGvcp, gg_gvcp_close)
