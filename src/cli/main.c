#include "base/descriptors.h"
#include "base/text.h"
#include "cli/cli.h"
#include "platform/console.h"

#include <stdio.h>

static const char usage[] =
    "Usage: gpugrab COMMAND [OPTION...]\n"
    "Takes frames from GigE Vision and USB3 Vision cameras to a CUDA GPU.\n\n"
    "  view       See cameras and set them up, in a browser\n"
    "  grab       Stream from cameras, and save or count the frames\n"
    "  record     Write cameras' raw frames to a folder, for replay\n"
    "  info       Tell a recording's length, rate, gaps and damage\n"
    "  export     Turn a recording into OME-TIFF, video or images\n"
    "  convert    Take an image file or raw dump through a pipeline\n"
    "  calibrate  Make dark, flat and defect maps, and a colour matrix\n"
    "  list       Find the cameras\n"
    "  address    Move a GigE camera to another IP address\n"
    "  features   Show, set, load and save a camera's features\n"
    "  simulate   Run a simulated GigE Vision camera\n"
    "  doctor     Find out why frames are lost\n"
    "  bench      Measure this machine\n\n"
    "Examples:\n"
    "  gpugrab grab sim --seconds 3 --out picture.png\n"
    "  gpugrab grab gige:192.168.1.20 --set ExposureTime=2000 --frames 100 --json\n"
    "  gpugrab convert dump.raw --format BayerRG12p --size 2448x2048 --out picture.png\n\n"
    "`gpugrab COMMAND --help` has the options and more examples.\n";

int
main (int argc G_GNUC_UNUSED, char **argv)
{
  static const char *const names[] = {"grab",   "convert", "list",      "features", "simulate",
                                      "bench",  "record",  "doctor",    "address",  "info",
                                      "export", "view",    "calibrate", NULL};
  static Command *const commands[] = {
      command_grab,   command_convert, command_list,     command_features, command_simulate,
      command_bench,  command_record,  command_doctor,   command_address,  command_info,
      command_export, command_view,    command_calibrate};
  static const char *const help_words[] = {"--help", "-h", "help", NULL};
  g_auto (GStrv) line = gg_console_open (argv);

  if (g_strv_length (line) < 2) {
    say ("%s", usage);
    return EXIT_BAD_INPUT;
  }
  if (gg_text_find (line[1], help_words) >= 0)
    return fputs (usage, stdout) < 0;
  if (g_str_equal (line[1], "--version"))
    return printf ("gpugrab %s\n", gg_get_version ()) < 0;

  int place = gg_text_find (line[1], names);
  if (place < 0) {
    say ("gpugrab: Unknown command \"%s\"; did you mean \"%s\"?\n", line[1],
         gg_text_nearest (line[1], names));
    return EXIT_BAD_INPUT;
  }

  g_autofree char *program = g_strconcat ("gpugrab ", names[place], NULL);
  g_auto (GStrv) arguments = g_strdupv (line + 1);
  g_autoptr (GError) error = NULL;
  g_set_prgname (program);
  int status =
      gg_check_spare_descriptors (&error) ? commands[place](&arguments, &error) : EXIT_FAILED;
  if (error != NULL)
    say ("gpugrab: %s\n", error->message);
  if (fflush (stdout) != 0) {
    say ("gpugrab: Cannot write to standard output\n");
    status = EXIT_FAILED;
  }
  return status;
}
