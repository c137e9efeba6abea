/* The simulated camera's features, as one table from which its registers and its XML both come. */
#pragma once

#include <gpugrab/feature.h>

typedef enum {
  GG_SIM_NONE,
  GG_SIM_VENDOR,
  GG_SIM_MODEL,
  GG_SIM_SERIAL,
  GG_SIM_USER_ID,
  GG_SIM_SCAN_TYPE,
  GG_SIM_THROUGHPUT_LIMIT,
  GG_SIM_TIMESTAMP_LATCH,
  GG_SIM_TIMESTAMP_VALUE,
  GG_SIM_RESET,
  GG_SIM_SENSOR_WIDTH,
  GG_SIM_SENSOR_HEIGHT,
  GG_SIM_PIXEL_FORMAT,
  GG_SIM_BINNING_X,
  GG_SIM_BINNING_Y,
  GG_SIM_WIDTH,
  GG_SIM_HEIGHT,
  GG_SIM_OFFSET_X,
  GG_SIM_OFFSET_Y,
  GG_SIM_REVERSE_X,
  GG_SIM_REVERSE_Y,
  GG_SIM_ACQUISITION_MODE,
  GG_SIM_START,
  GG_SIM_STOP,
  GG_SIM_FRAME_RATE,
  GG_SIM_TRIGGER_SELECTOR,
  GG_SIM_TRIGGER_MODE,
  GG_SIM_TRIGGER_SOURCE,
  GG_SIM_TRIGGER_ACTIVATION,
  GG_SIM_TRIGGER_DELAY,
  GG_SIM_TRIGGER_SOFTWARE,
  GG_SIM_BURST_COUNT,
  GG_SIM_EXPOSURE,
  GG_SIM_GAIN_SELECTOR,
  GG_SIM_GAIN,
  GG_SIM_LINE_STATUS,
  GG_SIM_USER_DATA,
  GG_SIM_CHUNK_MODE,
  GG_SIM_CHUNK_SELECTOR,
  GG_SIM_CHUNK_ENABLE,
  GG_SIM_PAYLOAD_SIZE,
  GG_SIM_PARAMS_LOCKED,
  GG_SIM_PTP_ENABLE,
  GG_SIM_PTP_LATCH,
  GG_SIM_PTP_STATUS,
  GG_SIM_ACTION_DEVICE_KEY,
  GG_SIM_ACTION_SELECTOR,
  GG_SIM_ACTION_GROUP_KEY,
  GG_SIM_ACTION_GROUP_MASK,
  /* From here on, what no real camera has. These survive a power cycle. */
  GG_SIM_LINE0,
  GG_SIM_PULSE_RATE,
  GG_SIM_CLOCK_DRIFT,
  GG_SIM_PATTERN,
  GG_SIM_PAYLOAD,
  GG_SIM_ROW_PADDING,
  GG_SIM_SENT_ROWS,
  GG_SIM_EXTENDED_IDS,
  GG_SIM_EARLY_LEADER,
  GG_SIM_PAUSE_MS,
  GG_SIM_RESEND,
  GG_SIM_TEST_PACKETS,
  GG_SIM_DENY_WRITES,
  GG_SIM_FLOW_CONTROL,
  GG_SIM_SEED,
  GG_SIM_LOSS,
  GG_SIM_FRAME_LOSS,
  GG_SIM_REORDER,
  GG_SIM_DUPLICATE,
  GG_SIM_TRUNCATE,
  GG_SIM_FIRST_ID,
  GG_SIM_RESET_IDS,
  GG_SIM_OUTAGE_MS,
  GG_SIM_STALL,
  GG_SIM_FRAMES_SENT,
  GG_SIM_FRAMES_SPOILT,
  GG_SIM_LATE_FRAMES,
  GG_SIM_LATE_PACKETS,
  GG_SIM_SKIP_FRAMES,
  GG_SIM_TAKE_OVER,
  GG_SIM_SEGMENTATION,
  GG_SIM_LAST_PACKET_NS,
  GG_SIM_LIGHT,
  GG_SIM_SETTING_DELAY,
  GG_SIM_N_FEATURES,
} GgSimFeatureId;

enum {
  GG_SIM_PAYLOAD_IMAGE,
  GG_SIM_PAYLOAD_MULTIPART,
  GG_SIM_PAYLOAD_CHUNKS,
  GG_SIM_PAYLOAD_JPEG,
  GG_SIM_PAYLOAD_EXTENDED_CHUNKS,
  GG_SIM_PAYLOAD_IMAGE_CHUNK
};
enum {
  GG_SIM_SOURCE_SOFTWARE,
  GG_SIM_SOURCE_LINE0,
  GG_SIM_SOURCE_LINE1,
  GG_SIM_SOURCE_LINE2,
  GG_SIM_SOURCE_LINE3,
  GG_SIM_SOURCE_ACTION0,
};

/* The entries of TriggerSelector. */
enum {
  GG_SIM_ON_FRAME,
  GG_SIM_ON_START,
  GG_SIM_ON_BURST,
  GG_SIM_N_TRIGGERS,
};
enum {
  GG_SIM_PATTERN_SCENE,
  GG_SIM_PATTERN_COUNTER,
  GG_SIM_PATTERN_INSTANT
};
enum {
  GG_SIM_PTP_DISABLED,
  GG_SIM_PTP_LISTENING,
  GG_SIM_PTP_SLAVE
};

/* The entries of ChunkSelector. A chunk's id is its number here plus one. */
enum {
  GG_SIM_CHUNK_EXPOSURE,
  GG_SIM_CHUNK_GAIN,
  GG_SIM_CHUNK_COUNTER,
  GG_SIM_CHUNK_LINE_STATUS,
  GG_SIM_CHUNK_OFFSET_X,
  GG_SIM_CHUNK_OFFSET_Y,
  GG_SIM_N_CHUNKS,
};

typedef enum {
  GG_SIM_READ_ONLY = 1 << 0,
  GG_SIM_LOCKS = 1 << 1,    /* cannot change during acquisition */
  GG_SIM_REPAINTS = 1 << 2, /* changes the picture */
} GgSimFlags;

typedef struct {
  const char *name;
  GgFeatureKind type;
  GgSimFlags flags;
  double initial, minimum, maximum;
  int increment;
  GgSimFeatureId selector;
  const char *const *entries;
  const char *unit;
  const char *category; /* that begins here */
  const char *description;
} GgSimFeature;

extern const GgSimFeature gg_sim_features[GG_SIM_N_FEATURES];

/* Strings and bytes. Every other feature is kept as a number. */
static inline gboolean
gg_sim_feature_has_bytes (const GgSimFeature *feature)
{
  return feature->type == GG_FEATURE_STRING || feature->type == GG_FEATURE_BYTES;
}

/* Each feature has a page of registers: an 8-byte big-endian value for each entry of its selector,
 * or its bytes, and after those its current maximum. */
#define GG_SIM_REGISTERS 0x10000u
#define GG_SIM_PAGE_BYTES 0x100u
#define GG_SIM_MAX_SETTING_DELAY 8
#define GG_SIM_MAX_SELECTED 8
#define GG_SIM_STRING_BYTES 64
#define GG_SIM_MAXIMUM_OFFSET 0x80u
#define GG_SIM_XML_ADDRESS 0x100000u

/* A number as its 8-byte register holds it. */
void gg_sim_encode_number (double value, gboolean is_float, guint8 *bytes);

/* The `index`th entry of an enumeration and its value, or NULL past the last. */
const char *gg_sim_feature_get_entry (GgSimFeatureId id, guint index, gint64 *value);

/* How many values a selector has. */
guint gg_sim_feature_count_values (GgSimFeatureId id);

/* The GenICam description, padded to a multiple of four bytes. (transfer full) */
char *gg_sim_make_xml (gboolean is_gige);
