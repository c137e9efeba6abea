/* The calls that a LabVIEW, MATLAB or C# program makes: a frame from a camera, and then that frame
 * through a second pipeline between two lent buffers. It needs no header but this one. */
#include <gpugrab/flat.h>

#include <stdio.h>
#include <stdlib.h>

static void
check (int handle, int status)
{
  char text[512];

  if (status == 0)
    return;
  gg_flat_get_error (handle, text, sizeof text);
  (void) fprintf (stderr, "Error %d: %s\n", status, text);
  exit (1);
}

int
main (void)
{
  static unsigned char picture[480][640], flipped[480][640];
  int camera = 0, arrays = 0, input = 0, output = 0;
  long long address = 0;

  check (0, gg_flat_open ("sim", &camera));
  check (camera, gg_flat_set_feature_number (camera, "ExposureTime", 8000));
  check (camera, gg_flat_set_pipeline (camera, "resize=640x480 output=mono8"));
  check (camera, gg_flat_start (camera));
  check (camera, gg_flat_wait (camera, 20000));
  check (camera, gg_flat_read (camera, picture, sizeof picture, 0));
  check (0, gg_flat_close (camera));

  check (0, gg_flat_open_arrays ("Mono8", 640, 480, 0, &arrays));
  check (arrays, gg_flat_set_pipeline (arrays, "flip=hv"));
  check (arrays, gg_flat_lend_buffer (arrays, sizeof picture, &input, &address));
  check (arrays, gg_flat_lend_buffer (arrays, sizeof picture, &output, &address));
  check (input, gg_flat_copy_to_buffer (input, 0, picture, sizeof picture));
  check (arrays, gg_flat_process_buffers (arrays, input, output, 0, 20000));
  check (output, gg_flat_copy_from_buffer (output, 0, flipped, sizeof flipped));
  check (0, gg_flat_close (arrays));

  int n_wrong = 0;
  for (int y = 0; y < 480; y++)
    for (int x = 0; x < 640; x++)
      n_wrong += flipped[479 - y][639 - x] != picture[y][x];
  printf ("%d pixels are wrong\n", n_wrong);
  return n_wrong > 0 || picture[0][0] + picture[240][320] == 0;
}
