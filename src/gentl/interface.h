/* The part of GenTL's C interface that gpugrab uses, with the numbers of the GenICam standard. */
#pragma once

#include <glib.h>

typedef gint32 GgGcStatus;
typedef gpointer GgGcHandle;

#define GG_GC_INFINITE G_MAXUINT64

enum {
  GG_GC_SUCCESS = 0,
  GG_GC_ERROR = -1001,
  GG_GC_NOT_IMPLEMENTED = -1003,
  GG_GC_RESOURCE_IN_USE = -1004,
  GG_GC_ACCESS_DENIED = -1005,
  GG_GC_INVALID_PARAMETER = -1009,
  GG_GC_IO = -1010,
  GG_GC_TIMEOUT = -1011,
  GG_GC_ABORT = -1012,
  GG_GC_NOT_AVAILABLE = -1014,
  GG_GC_INVALID_ADDRESS = -1015,
  GG_GC_BUFFER_TOO_SMALL = -1016,
  GG_GC_BUSY = -1022,
};

enum {
  GG_GC_DEVICE_VENDOR = 1,
  GG_GC_DEVICE_MODEL = 2,
  GG_GC_DEVICE_LINK_TYPE = 3,
  GG_GC_DEVICE_ACCESS_STATUS = 5,
  GG_GC_DEVICE_USER_NAME = 6,
  GG_GC_DEVICE_SERIAL = 7,
  GG_GC_DEVICE_TICK_FREQUENCY = 9,
};

/* What a device is opened for. */
enum {
  GG_GC_ACCESS_READ_ONLY = 2,
  GG_GC_ACCESS_CONTROL = 3,
  GG_GC_ACCESS_EXCLUSIVE = 4,
};

/* What a device that is listed allows. From BUSY on, somebody has it. */
enum {
  GG_GC_STATUS_READ_WRITE = 1,
  GG_GC_STATUS_READ_ONLY = 2,
  GG_GC_STATUS_NO_ACCESS = 3,
  GG_GC_STATUS_BUSY = 4,
};

enum {
  GG_GC_STREAM_N_UNDERRUNS = 2,
  GG_GC_STREAM_N_AWAITING_DELIVERY = 5,
  GG_GC_STREAM_PAYLOAD_SIZE = 7,
  GG_GC_STREAM_DEFINES_PAYLOAD_SIZE = 9,
  GG_GC_STREAM_LEAST_BUFFERS = 12,
  GG_GC_STREAM_ALIGNMENT = 13,
};

enum {
  GG_GC_BUFFER_BASE = 0,
  GG_GC_BUFFER_TICKS = 3,
  GG_GC_BUFFER_IS_INCOMPLETE = 7,
  GG_GC_BUFFER_SIZE_FILLED = 9,
  GG_GC_BUFFER_WIDTH = 10,
  GG_GC_BUFFER_HEIGHT = 11,
  GG_GC_BUFFER_X = 12,
  GG_GC_BUFFER_Y = 13,
  GG_GC_BUFFER_ROW_PADDING = 14,
  GG_GC_BUFFER_FRAME_ID = 16,
  GG_GC_BUFFER_HAS_IMAGE = 17,
  GG_GC_BUFFER_IMAGE_OFFSET = 18,
  GG_GC_BUFFER_PAYLOAD_TYPE = 19,
  GG_GC_BUFFER_FORMAT = 20,
  GG_GC_BUFFER_FORMAT_NAMESPACE = 21,
  GG_GC_BUFFER_DELIVERED_HEIGHT = 22,
  GG_GC_BUFFER_ENDIANNESS = 26,
  GG_GC_BUFFER_TIMESTAMP_NS = 28,
  GG_GC_BUFFER_IS_TOO_SMALL = 29,
};

enum {
  GG_GC_PART_BASE = 0,
  GG_GC_PART_SIZE = 1,
  GG_GC_PART_TYPE = 2,
  GG_GC_PART_FORMAT = 3,
  GG_GC_PART_FORMAT_NAMESPACE = 4,
  GG_GC_PART_WIDTH = 5,
  GG_GC_PART_HEIGHT = 6,
  GG_GC_PART_X = 7,
  GG_GC_PART_Y = 8,
  GG_GC_PART_ROW_PADDING = 9,
  GG_GC_PART_DELIVERED_HEIGHT = 11,
};

/* The types of parts are those of GigE Vision, but these differ. */
enum {
  GG_GC_PAYLOAD_UNKNOWN = 0,
  GG_GC_PAYLOAD_IMAGE = 1,
  GG_GC_PAYLOAD_CHUNKS = 4, /* which may have an image */
  GG_GC_PAYLOAD_JPEG = 5,
  GG_GC_PAYLOAD_CHUNKS_ONLY = 8,
  GG_GC_PAYLOAD_MULTIPART = 10,
};

enum {
  GG_GC_FORMATS_UNKNOWN = 0,
  GG_GC_FORMATS_GIGE = 1,
  GG_GC_FORMATS_PFNC_32 = 4,
};

#define GG_GC_BIG_ENDIAN 2
#define GG_GC_URL 0
#define GG_GC_EVENT_NEW_BUFFER 1
#define GG_GC_STOP_AT_ONCE 1
#define GG_GC_DISCARD_ALL 4

typedef struct {
  GgGcHandle buffer;
  gpointer user_data;
} GgGcNewBuffer;

typedef struct {
  guint64 id;
  gssize offset;
  gsize size;
} GgGcChunk;

/* The end of every query: its command, and room for the answer. */
#define GG_GC_QUERY gint32 command, gint32 *type, void *answer, gsize *size

/* Each function's name, whether a producer must have it, and its parameters. */
/* clang-format off */
#define GG_GC_FUNCTIONS(F) \
  F (GCInitLib, TRUE, (void)) \
  F (GCCloseLib, TRUE, (void)) \
  F (GCGetLastError, FALSE, (GgGcStatus *status, char *text, gsize *size)) \
  F (GCReadPort, TRUE, (GgGcHandle port, guint64 address, void *bytes, gsize *size)) \
  F (GCWritePort, TRUE, (GgGcHandle port, guint64 address, const void *bytes, gsize *size)) \
  F (GCGetPortURL, FALSE, (GgGcHandle port, char *url, gsize *size)) \
  F (GCGetPortURLInfo, FALSE, (GgGcHandle port, guint32 index, GG_GC_QUERY)) \
  F (GCRegisterEvent, TRUE, (GgGcHandle source, gint32 kind, GgGcHandle *event)) \
  F (GCUnregisterEvent, TRUE, (GgGcHandle source, gint32 kind)) \
  F (EventGetData, TRUE, (GgGcHandle event, void *data, gsize *size, guint64 timeout_ms)) \
  F (EventKill, FALSE, (GgGcHandle event)) \
  F (TLOpen, TRUE, (GgGcHandle *system)) \
  F (TLClose, TRUE, (GgGcHandle system)) \
  F (TLUpdateInterfaceList, TRUE, (GgGcHandle system, guint8 *has_changed, guint64 timeout_ms)) \
  F (TLGetNumInterfaces, TRUE, (GgGcHandle system, guint32 *count)) \
  F (TLGetInterfaceID, TRUE, (GgGcHandle system, guint32 index, char *id, gsize *size)) \
  F (TLOpenInterface, TRUE, (GgGcHandle system, const char *id, GgGcHandle *interface)) \
  F (IFClose, TRUE, (GgGcHandle interface)) \
  F (IFUpdateDeviceList, TRUE, (GgGcHandle interface, guint8 *has_changed, guint64 timeout_ms)) \
  F (IFGetNumDevices, TRUE, (GgGcHandle interface, guint32 *count)) \
  F (IFGetDeviceID, TRUE, (GgGcHandle interface, guint32 index, char *id, gsize *size)) \
  F (IFGetDeviceInfo, TRUE, (GgGcHandle interface, const char *id, GG_GC_QUERY)) \
  F (IFOpenDevice, TRUE, (GgGcHandle interface, const char *id, gint32 access, GgGcHandle *device)) \
  F (DevClose, TRUE, (GgGcHandle device)) \
  F (DevGetInfo, TRUE, (GgGcHandle device, GG_GC_QUERY)) \
  F (DevGetPort, TRUE, (GgGcHandle device, GgGcHandle *port)) \
  F (DevGetDataStreamID, TRUE, (GgGcHandle device, guint32 index, char *id, gsize *size)) \
  F (DevOpenDataStream, TRUE, (GgGcHandle device, const char *id, GgGcHandle *stream)) \
  F (DSClose, TRUE, (GgGcHandle stream)) \
  F (DSGetInfo, TRUE, (GgGcHandle stream, GG_GC_QUERY)) \
  F (DSAnnounceBuffer, TRUE, (GgGcHandle stream, void *memory, gsize size, void *user_data, GgGcHandle *buffer)) \
  F (DSAllocAndAnnounceBuffer, FALSE, (GgGcHandle stream, gsize size, void *user_data, GgGcHandle *buffer)) \
  F (DSRevokeBuffer, TRUE, (GgGcHandle stream, GgGcHandle buffer, void **memory, void **user_data)) \
  F (DSQueueBuffer, TRUE, (GgGcHandle stream, GgGcHandle buffer)) \
  F (DSFlushQueue, TRUE, (GgGcHandle stream, gint32 operation)) \
  F (DSStartAcquisition, TRUE, (GgGcHandle stream, gint32 flags, guint64 n_frames)) \
  F (DSStopAcquisition, TRUE, (GgGcHandle stream, gint32 flags)) \
  F (DSGetBufferInfo, TRUE, (GgGcHandle stream, GgGcHandle buffer, GG_GC_QUERY)) \
  F (DSGetBufferChunkData, FALSE, (GgGcHandle stream, GgGcHandle buffer, GgGcChunk *chunks, gsize *count)) \
  F (DSGetNumBufferParts, FALSE, (GgGcHandle stream, GgGcHandle buffer, guint32 *count)) \
  F (DSGetBufferPartInfo, FALSE, (GgGcHandle stream, GgGcHandle buffer, guint32 part, GG_GC_QUERY))
/* clang-format on */

#define GG_GC_MEMBER(name, is_required, parameters) GgGcStatus (*name) parameters; /* NOLINT */

/* Those that a producer need not have may be NULL. */
typedef struct {
  GG_GC_FUNCTIONS (GG_GC_MEMBER)
} GgGcFunctions;

/* Room for the answer to a query for a number or an address. Producers differ in how wide they take
 * each to be, so it is cleared first, and read at its full width. */
typedef struct {
  gint32 type;
  gsize size;
  union {
    guint64 number;
    gpointer address;
  };
} GgGcAnswer;

G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);

#define GG_GC_NO_ANSWER ((GgGcAnswer){.size = sizeof (guint64)})
#define GG_GC_INTO(answer) &(answer).type, &(answer).number, &(answer).size
