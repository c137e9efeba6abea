#include "sim/features.h"

#include "image/format.h"

#include <string.h>

/* What a row leaves out is zero. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define ENTRIES(...) .entries = ((const char *const[]){__VA_ARGS__, NULL})
#define READ_ONLY GG_SIM_READ_ONLY
#define RESHAPES (GG_SIM_LOCKS | GG_SIM_REPAINTS)
#define ANY 0, 0, 9e15

/* clang-format off */
const GgSimFeature gg_sim_features[GG_SIM_N_FEATURES] = {
  [GG_SIM_VENDOR] = {"DeviceVendorName", GG_FEATURE_STRING, READ_ONLY, .category = "DeviceControl"},
  [GG_SIM_MODEL] = {"DeviceModelName", GG_FEATURE_STRING, READ_ONLY},
  [GG_SIM_SERIAL] = {"DeviceSerialNumber", GG_FEATURE_STRING, READ_ONLY},
  [GG_SIM_USER_ID] = {"DeviceUserID", GG_FEATURE_STRING},
  [GG_SIM_SCAN_TYPE] = {"DeviceScanType", GG_FEATURE_ENUMERATION, GG_SIM_LOCKS,
                        ENTRIES ("Areascan", "Linescan")},
  [GG_SIM_THROUGHPUT_LIMIT] = {"DeviceLinkThroughputLimit", GG_FEATURE_INTEGER, 0, 125e6, 1e5,
                               125e8, .unit = "B/s"},
  [GG_SIM_TIMESTAMP_LATCH] = {"TimestampLatch", GG_FEATURE_COMMAND},
  [GG_SIM_TIMESTAMP_VALUE] = {"TimestampLatchValue", GG_FEATURE_INTEGER, READ_ONLY, ANY,
                              .unit = "ns"},
  [GG_SIM_RESET] = {"DeviceReset", GG_FEATURE_COMMAND,
                    .description = "Powers off for SimOutageTime, then starts with defaults"},

  [GG_SIM_SENSOR_WIDTH] = {"SensorWidth", GG_FEATURE_INTEGER, READ_ONLY, ANY,
                           .category = "ImageFormatControl"},
  [GG_SIM_SENSOR_HEIGHT] = {"SensorHeight", GG_FEATURE_INTEGER, READ_ONLY, ANY},
  [GG_SIM_PIXEL_FORMAT] = {"PixelFormat", GG_FEATURE_ENUMERATION, RESHAPES, 0x01080009},
  [GG_SIM_BINNING_X] = {"BinningHorizontal", GG_FEATURE_INTEGER, RESHAPES, 1, 1, 4},
  [GG_SIM_BINNING_Y] = {"BinningVertical", GG_FEATURE_INTEGER, RESHAPES, 1, 1, 4},
  [GG_SIM_WIDTH] = {"Width", GG_FEATURE_INTEGER, RESHAPES, 1280, 1},
  [GG_SIM_HEIGHT] = {"Height", GG_FEATURE_INTEGER, RESHAPES, 960, 1},
  [GG_SIM_OFFSET_X] = {"OffsetX", GG_FEATURE_INTEGER, RESHAPES, .increment = 2},
  [GG_SIM_OFFSET_Y] = {"OffsetY", GG_FEATURE_INTEGER, RESHAPES, .increment = 2},
  [GG_SIM_REVERSE_X] = {"ReverseX", GG_FEATURE_BOOLEAN, GG_SIM_REPAINTS},
  [GG_SIM_REVERSE_Y] = {"ReverseY", GG_FEATURE_BOOLEAN, GG_SIM_REPAINTS},

  [GG_SIM_ACQUISITION_MODE] = {"AcquisitionMode", GG_FEATURE_ENUMERATION, GG_SIM_LOCKS,
                               ENTRIES ("Continuous", "SingleFrame"),
                               .category = "AcquisitionControl"},
  [GG_SIM_START] = {"AcquisitionStart", GG_FEATURE_COMMAND},
  [GG_SIM_STOP] = {"AcquisitionStop", GG_FEATURE_COMMAND},
  [GG_SIM_FRAME_RATE] = {"AcquisitionFrameRate", GG_FEATURE_FLOAT, 0, 30, 0.1, 1e6, .unit = "Hz"},
  [GG_SIM_TRIGGER_SELECTOR] = {"TriggerSelector", GG_FEATURE_ENUMERATION,
                               ENTRIES ("FrameStart", "AcquisitionStart", "FrameBurstStart")},
  [GG_SIM_TRIGGER_MODE] = {"TriggerMode", GG_FEATURE_ENUMERATION, ENTRIES ("Off", "On"),
                           .selector = GG_SIM_TRIGGER_SELECTOR},
  [GG_SIM_TRIGGER_SOURCE] = {"TriggerSource", GG_FEATURE_ENUMERATION,
                             ENTRIES ("Software", "Line0", "Line1", "Line2", "Line3", "Action0",
                                      "Action1"),
                             .selector = GG_SIM_TRIGGER_SELECTOR},
  [GG_SIM_TRIGGER_ACTIVATION] = {"TriggerActivation", GG_FEATURE_ENUMERATION,
                                 ENTRIES ("RisingEdge", "FallingEdge"),
                                 .selector = GG_SIM_TRIGGER_SELECTOR},
  [GG_SIM_TRIGGER_DELAY] = {"TriggerDelay", GG_FEATURE_FLOAT, 0, 0, 0, 1e7, .unit = "us",
                            .selector = GG_SIM_TRIGGER_SELECTOR},
  [GG_SIM_TRIGGER_SOFTWARE] = {"TriggerSoftware", GG_FEATURE_COMMAND},
  [GG_SIM_BURST_COUNT] = {"AcquisitionBurstFrameCount", GG_FEATURE_INTEGER, 0, 1, 1, 65535},
  [GG_SIM_EXPOSURE] = {"ExposureTime", GG_FEATURE_FLOAT, 0, 10000, 1, 1e7,
                       .unit = "us"},

  [GG_SIM_GAIN_SELECTOR] = {"GainSelector", GG_FEATURE_ENUMERATION,
                            ENTRIES ("All", "Red", "Green", "Blue"), .category = "AnalogControl"},
  [GG_SIM_GAIN] = {"Gain", GG_FEATURE_FLOAT, GG_SIM_REPAINTS, 0, 0, 48, .unit = "dB",
                   .selector = GG_SIM_GAIN_SELECTOR},

  [GG_SIM_LINE_STATUS] = {"LineStatusAll", GG_FEATURE_INTEGER, READ_ONLY, ANY,
                          .category = "DigitalIOControl"},
  [GG_SIM_USER_DATA] = {"UserData", GG_FEATURE_BYTES, .category = "UserSetControl"},

  [GG_SIM_CHUNK_MODE] = {"ChunkModeActive", GG_FEATURE_BOOLEAN, GG_SIM_LOCKS,
                         .category = "ChunkDataControl"},
  [GG_SIM_CHUNK_SELECTOR] = {"ChunkSelector", GG_FEATURE_ENUMERATION,
                             ENTRIES ("ExposureTime", "Gain", "CounterValue", "LineStatusAll",
                                      "OffsetX", "OffsetY")},
  [GG_SIM_CHUNK_ENABLE] = {"ChunkEnable", GG_FEATURE_BOOLEAN, GG_SIM_LOCKS,
                           .selector = GG_SIM_CHUNK_SELECTOR},

  [GG_SIM_PAYLOAD_SIZE] = {"PayloadSize", GG_FEATURE_INTEGER, READ_ONLY, ANY, .unit = "B",
                           .category = "TransportLayerControl"},
  [GG_SIM_PARAMS_LOCKED] = {"TLParamsLocked", GG_FEATURE_INTEGER, 0, 0, 0, 1},
  [GG_SIM_PTP_ENABLE] = {"PtpEnable", GG_FEATURE_BOOLEAN, .category = "PtpControl"},
  [GG_SIM_PTP_LATCH] = {"PtpDataSetLatch", GG_FEATURE_COMMAND},
  [GG_SIM_PTP_STATUS] = {"PtpStatus", GG_FEATURE_ENUMERATION, READ_ONLY,
                         ENTRIES ("Disabled", "Listening", "Slave")},

  [GG_SIM_ACTION_DEVICE_KEY] = {"ActionDeviceKey", GG_FEATURE_INTEGER, 0, 0, 0, 4294967295,
                                .category = "ActionControl"},
  [GG_SIM_ACTION_SELECTOR] = {"ActionSelector", GG_FEATURE_INTEGER, 0, 0, 0, 1},
  [GG_SIM_ACTION_GROUP_KEY] = {"ActionGroupKey", GG_FEATURE_INTEGER, 0, 0, 0, 4294967295,
                               .selector = GG_SIM_ACTION_SELECTOR},
  [GG_SIM_ACTION_GROUP_MASK] = {"ActionGroupMask", GG_FEATURE_INTEGER, 0, 0, 0, 4294967295,
                                .selector = GG_SIM_ACTION_SELECTOR},

  [GG_SIM_LINE0] = {"SimLine0", GG_FEATURE_BOOLEAN, .category = "SimulatorControl",
                    .description = "The level of Line0; Line2 and Line3 stay low"},
  [GG_SIM_PULSE_RATE] = {"SimPulseRate", GG_FEATURE_FLOAT, GG_SIM_LOCKS, 0, 0, 1e5, .unit = "Hz",
                         .description = "Pulses on Line1, at the same instants in all simulators"},
  [GG_SIM_CLOCK_DRIFT] = {"SimClockDrift", GG_FEATURE_FLOAT, GG_SIM_LOCKS, 0, -1000, 1000,
                          .unit = "ppm",
                          .description = "How fast the clock gains on the host's"},
  [GG_SIM_PATTERN] = {"SimPattern", GG_FEATURE_ENUMERATION, GG_SIM_REPAINTS,
                      ENTRIES ("Scene", "Counter", "Instant"),
                      .description = "Counter: byte i of the nth frame sent is (i + n) mod 251"},
  [GG_SIM_PAYLOAD] = {"SimPayload", GG_FEATURE_ENUMERATION, GG_SIM_LOCKS,
                      ENTRIES ("Image", "Multipart", "ChunksOnly", "JPEG", "ExtendedChunks", "ImageChunk"),
                      .description = "The kind of payload announced"},
  [GG_SIM_ROW_PADDING] = {"SimRowPadding", GG_FEATURE_INTEGER, RESHAPES, 0, 0, 4096, .unit = "B",
                          .description = "Bytes after each row"},
  [GG_SIM_SENT_ROWS] = {"SimSentRows", GG_FEATURE_INTEGER, 0, 0, 0, 65536,
                        .description = "Ends frames after this many rows; 0 sends all"},
  [GG_SIM_EXTENDED_IDS] = {"SimExtendedIds", GG_FEATURE_BOOLEAN, GG_SIM_LOCKS,
                           .description = "64-bit frame ids"},
  [GG_SIM_EARLY_LEADER] = {"SimEarlyLeader", GG_FEATURE_BOOLEAN,
                           .description = "Waits for ExposureTime between leader and pixels"},
  [GG_SIM_PAUSE_MS] = {"SimPauseTime", GG_FEATURE_INTEGER, 0, 0, 0, 3600000, .unit = "ms",
                       .description = "Waits half way through each frame, as when a belt stops"},
  [GG_SIM_RESEND] = {"SimResend", GG_FEATURE_BOOLEAN, 0, 1,
                     .description = "Answers resend requests"},
  [GG_SIM_TEST_PACKETS] = {"SimTestPackets", GG_FEATURE_BOOLEAN, 0, 1,
                           .description = "Sends a test packet when asked to"},
  [GG_SIM_DENY_WRITES] = {"SimDenyWrites", GG_FEATURE_BOOLEAN,
                          .description = "Answers writes to features with ACCESS_DENIED"},
  [GG_SIM_FLOW_CONTROL] = {"SimFlowControl", GG_FEATURE_BOOLEAN, 0, 1,
                           .description = "Pauses while a receiver on this host has a full socket"},
  [GG_SIM_SEED] = {"SimSeed", GG_FEATURE_INTEGER, 0, 1, 0, 4294967295,
                   .description = "Seeds the faults at each acquisition start"},
  [GG_SIM_LOSS] = {"SimLossRatio", GG_FEATURE_FLOAT, 0, 0, 0, 1, .description = "Packets lost"},
  [GG_SIM_FRAME_LOSS] = {"SimFrameLossRatio", GG_FEATURE_FLOAT, 0, 0, 0, 1,
                         .description = "Frames wholly lost"},
  [GG_SIM_REORDER] = {"SimReorderRatio", GG_FEATURE_FLOAT, 0, 0, 0, 1,
                      .description = "Packets that overtake the one before"},
  [GG_SIM_DUPLICATE] = {"SimDuplicateRatio", GG_FEATURE_FLOAT, 0, 0, 0, 1,
                        .description = "Packets sent twice"},
  [GG_SIM_TRUNCATE] = {"SimTruncateRatio", GG_FEATURE_FLOAT, 0, 0, 0, 1,
                       .description = "Frames that end half way"},
  [GG_SIM_FIRST_ID] = {"SimFirstId", GG_FEATURE_INTEGER, 0, 1, 1, 9e15,
                       .description = "The id after a start or SimResetIds"},
  [GG_SIM_RESET_IDS] = {"SimResetIds", GG_FEATURE_COMMAND, .description = "Restarts the frame ids"},
  [GG_SIM_OUTAGE_MS] = {"SimOutageTime", GG_FEATURE_INTEGER, 0, 1000, 0, 3600000, .unit = "ms",
                        .description = "How long SimStall and DeviceReset last"},
  [GG_SIM_STALL] = {"SimStall", GG_FEATURE_COMMAND,
                    .description = "Neither sends nor answers for SimOutageTime"},
  [GG_SIM_FRAMES_SENT] = {"SimFramesSent", GG_FEATURE_INTEGER, READ_ONLY, ANY,
                          .description = "Frames begun, which ChunkCounterValue also counts"},
  [GG_SIM_FRAMES_SPOILT] = {"SimFramesSpoilt", GG_FEATURE_INTEGER, READ_ONLY, ANY,
                            .description = "Frames truncated, lost or first sent with a gap"},
  [GG_SIM_LATE_FRAMES] = {"SimLateFrameRatio", GG_FEATURE_FLOAT, 0, 0, 0, 1,
                          .description = "Frames sent again, 101 to 200 frames later"},
  [GG_SIM_LATE_PACKETS] = {"SimLatePacketRatio", GG_FEATURE_FLOAT, 0, 0, 0, 1,
                           .description = "Frames of which one packet is sent again as late"},
  [GG_SIM_SKIP_FRAMES] = {"SimSkipFrames", GG_FEATURE_INTEGER, 0, 0, 0, 1e9,
                          .description = "Loses this many frames at once; ids and clock jump"},
  [GG_SIM_TAKE_OVER] = {"SimTakeOver", GG_FEATURE_COMMAND,
                        .description = "Another program has control for SimOutageTime"},
  [GG_SIM_SEGMENTATION] = {"SimSegmentation", GG_FEATURE_BOOLEAN,
                           .description = "Has the kernel cut bursts into packets, which is faster"},
  [GG_SIM_LAST_PACKET_NS] = {"SimLastPacketTime", GG_FEATURE_INTEGER, READ_ONLY, ANY, .unit = "ns",
                             .description = "The host's monotonic time just before a frame's end was last sent"},
  [GG_SIM_LIGHT] = {"SimLight", GG_FEATURE_FLOAT, GG_SIM_REPAINTS, 1, 0, 1e6,
                    .description = "Multiplies the scene's brightness"},
  [GG_SIM_SETTING_DELAY] = {"SimSettingDelay", GG_FEATURE_INTEGER, 0, 0, 0, GG_SIM_MAX_SETTING_DELAY,
                            .description = "Frames that still have the old exposure and gain"},
};
/* clang-format on */

static gboolean
is_offered (const GgFormatInfo *info)
{
  /* Codes with the top bit set mean something only from their own vendor. */
  if (info->polarizers != GG_POLARIZERS_NONE)
    return info->code >> 31 == 0;
  return gg_colours_are_mosaic (info->colours) || g_str_has_prefix (info->name, "YUV422") ||
         g_str_equal (info->name, "RGB8") ||
         (g_str_has_prefix (info->name, "Mono") && info->encoding.packing != GG_PACKING_FLOAT);
}

const char *
gg_sim_feature_get_entry (GgSimFeatureId id, guint index, gint64 *value)
{
  if (id != GG_SIM_PIXEL_FORMAT) {
    *value = index;
    return gg_sim_features[id].entries[index];
  }
  for (const GgFormatInfo *info = gg_format_get_table (); info->name != NULL; info++)
    if (is_offered (info) && index-- == 0) {
      *value = info->code;
      return info->name;
    }
  return NULL;
}

guint
gg_sim_feature_count_values (GgSimFeatureId id)
{
  const GgSimFeature *feature = &gg_sim_features[id];
  return feature->entries != NULL ? g_strv_length ((char **) feature->entries)
                                  : (guint) feature->maximum + 1;
}

void
gg_sim_encode_number (double value, gboolean is_float, guint8 *bytes)
{
  guint64 bits = 0;

  if (is_float)
    memcpy (&bits, &value, sizeof bits);
  else
    bits = (guint64) (gint64) value;
  bits = GUINT64_TO_BE (bits);
  memcpy (bytes, &bits, sizeof bits);
}
