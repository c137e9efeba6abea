/* A recording's folder, as docs/recording-format.md specifies it. */
#pragma once

#include "record/csv.h"
#include "source/raw.h"

#define GG_RECORDING_LATEST_VERSION 2
#define GG_RECORDING_INFO "recording.ini"
#define GG_RECORDING_FEATURES "features.pfs"
#define GG_MAX_RECORDED_CAMERAS 64

/* A segment's files, in the order in which they are removed. */
typedef enum {
  GG_PART_INDEX,
  GG_PART_FRAMES,
  GG_PART_NOTES,
  GG_N_PARTS,
} GgPart;

/* Segments count from 1. A recording that is not cut into any has number 0 alone. (transfer full)
 */
char *gg_part_make_path (const char *folder, GgPart part, guint segment);

/* Whether that is the name of a segment's index. */
gboolean gg_part_is_index (const char *name, guint *segment);

/* Of a camera of a rig. (transfer full) */
char *gg_recording_make_camera_path (const char *folder, guint camera);

/* recording.ini */
typedef struct {
  int version;
  guint n_cameras; /* of a rig, each in a folder of its own; otherwise 0 */
  char *source;
  /* One instant. UTC is 0 if unknown. */
  gint64 utc_ns, host_time_ns;
} GgRecordingInfo;

/* (transfer full) */
char *gg_recording_info_to_text (const GgRecordingInfo *info);

/* Refuses a folder that is no recording, or one of a later version. */
gboolean gg_recording_info_read (GgRecordingInfo *info, const char *folder, GError **error);
void gg_recording_info_clear (GgRecordingInfo *info);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GgRecordingInfo, gg_recording_info_clear)

/* One line of an index. Of `raw`, only the size and what follows it count. */
typedef struct {
  GgRawFrame raw;
  guint64 offset;
  gsize stored_bytes; /* less than the size if it is compressed */
  guint32 checksum;
  gboolean follows_pause; /* in which no event asked for frames */
  const char *flaw;       /* of the line itself, so that nothing else is known; or NULL */
} GgEntry;

guint32 gg_recording_checksum (gconstpointer data, gsize size);

/* An index's first line, with its line end. (transfer full) */
char *gg_index_make_header (int version);

/* Replaces the contents of `line`. */
void gg_index_make_line (int version, const GgEntry *entry, GString *line);

typedef struct {
  GgCsv csv;
  int version;
  char flaw[512]; /* of the last entry */
  /* Lines mostly repeat these, and looking them up would take most of the time. */
  char format_name[64];
  const GgFormatInfo *format;
  const char *chunk_names[2 * GG_MAX_CHUNKS];
} GgIndexReader;

/* Reads the header of `fd`, which stays the caller's. */
gboolean gg_index_open (GgIndexReader *reader, int fd, int version, GError **error);

/* FALSE at the end, and on an error, which names the line. */
gboolean gg_index_read (GgIndexReader *reader, GgEntry *entry, GError **error);
