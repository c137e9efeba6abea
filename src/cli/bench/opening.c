/* Opening a long recording, and finding its last frame by id. */
#include "base/clock.h"
#include "cli/bench/bench.h"
#include "cli/bench/folders.h"

#include <errno.h>
#include <stdio.h>

#define N_FRAMES 1000000
#define N_TURNS 5

/* Of an empty payload, as only the index is timed. */
#define CHECKSUM "0x00000000"

static gboolean
write_recording (const char *folder, const char *index_path, GError **error)
{
  g_autofree char *info = g_build_filename (folder, "recording.ini", NULL),
                  *data = g_build_filename (folder, "frames.bin", NULL);
  FILE *index = fopen (index_path, "we");
  gboolean ok = index != NULL &&
                fputs ("offset,bytes,id,timestamp_ns,host_time_ns,trigger_number,width,height,x,y,"
                       "row_bits,format_code,format,chunks,crc32\n",
                       index) >= 0;

  for (long long id = 1; ok && id <= N_FRAMES; id++)
    ok = fprintf (index,
                  "0,0,%lld,%lld,%lld,0,2448,2048,0,0,19584,0x01080009,BayerRG8,"
                  "ChunkExposureTime=5000.0 ChunkCounterValue=%lld," CHECKSUM "\n",
                  id, 10000000 * id, 10000000 * (id + N_FRAMES), id) > 0;
  ok = index != NULL && fclose (index) == 0 && ok;
  return (ok && g_file_set_contents (info, "[Recording]\nFormatVersion=1\n", -1, NULL) &&
          g_file_set_contents (data, "", 0, NULL)) ||
         gg_fail (error, GG_ERROR_IO, "Cannot write in %s: %s", folder, g_strerror (errno));
}

static gboolean
open_and_find (const char *folder, GError **error)
{
  g_autoptr (GgRecording) recording = gg_recording_open (folder, error);

  return recording != NULL &&
         (gg_recording_find (recording, GG_RECORDED_ID, N_FRAMES, N_FRAMES, 0) == N_FRAMES - 1 ||
          gg_fail (error, GG_ERROR_IO, "The last frame was not found"));
}

static void
read_lines (const char *path)
{
  FILE *file = fopen (path, "re");
  char line[256];

  while (file != NULL && fgets (line, sizeof line, file) != NULL)
    ;
  if (file != NULL)
    (void) fclose (file);
}

gboolean
measure_opening (const Work *work G_GNUC_UNUSED, Figures *figures, GError **error)
{
  g_autofree char *folder = make_folder ((gsize) 200 * N_FRAMES, error);
  if (folder == NULL)
    return FALSE;

  g_autofree char *index = g_build_filename (folder, "index.csv", NULL);
  double ours[N_TURNS] = {0}, theirs[N_TURNS] = {0};
  gboolean ok = write_recording (folder, index, error);
  for (int turn = 0; ok && turn < N_TURNS; turn++) {
    gint64 start_ns = gg_now_ns ();
    read_lines (index);
    gint64 middle_ns = gg_now_ns ();
    ok = open_and_find (folder, error);
    ours[turn] = (double) (gg_now_ns () - middle_ns) / 1e3;
    theirs[turn] = (double) (middle_ns - start_ns) / 1e3;
  }
  remove_folder (folder);
  *figures =
      (Figures){.value = find_quantile (ours, N_TURNS, 0.5), find_quantile (theirs, N_TURNS, 0.5)};
  return ok;
}
