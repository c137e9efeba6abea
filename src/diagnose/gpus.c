/* The driver, the GPUs and their links to the host. */
#include "diagnose/findings.h"

#include "backend/block.h"
#include "backend/survey.h"
#include "base/clock.h"
#include "diagnose/checks.h"
#include "memory/pages.h"

#include <math.h>

#define TRIAL_BYTES (64u << 20)

/* What a 10 Gb/s camera sends, with room to spare. */
#define ENOUGH_GB_PER_SECOND 2

/* The first generation runs at 2.5 GT/s, the second at 5, and then 8, 16, 32 and 64. */
static int
find_generation (double gigatransfers)
{
  return gigatransfers < 4 ? 1 : (int) lround (log2 (gigatransfers));
}

void
gg_check_pcie (GgFindings *findings, const char *root, const char *bus_id)
{
  static const char *const names[] = {"current_link_speed", "max_link_speed", "current_link_width",
                                      "max_link_width"};
  double values[G_N_ELEMENTS (names)];

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if ((values[i] =
             gg_read_kernel_number ("%s/sys/bus/pci/devices/%s/%s", root, bus_id, names[i])) <= 0) {
      gg_findings_add (findings, GG_FINDING_OK, "pcie",
                       "The system does not tell the PCIe link of %s", bus_id);
      return;
    }

  gboolean is_full = values[0] >= values[1] && values[2] >= values[3];
  gg_findings_add (findings, is_full ? GG_FINDING_OK : GG_FINDING_ADVICE, "pcie",
                   "PCIe %d x%.0f, and the GPU can do %d x%.0f%s", find_generation (values[0]),
                   values[2], find_generation (values[1]), values[3],
                   is_full ? "" : ": another slot may be faster");
  gg_prescribe_cure (findings, GG_CURE_PCIE_SLOTS, NULL, 0);
}

/* GB/s of the best of three uploads. */
static double
time_upload (GgBlock *to, GgQueue *queue, gconstpointer from, gboolean is_pinned, GError **error)
{
  GgDevice *device = to->device;
  gint64 least_ns = G_MAXINT64;

  for (int i = 0; i < 3; i++) {
    gint64 start_ns = gg_now_ns ();
    if (!(is_pinned
              ? device->ops->copy (device, queue, to->data, from, TRIAL_BYTES, GG_COPY_UP, error) &&
                    device->ops->drain (device, queue, error)
              : device->ops->fill (device, to->data, from, TRIAL_BYTES, error)))
      return 0;
    gint64 time_ns = gg_now_ns () - start_ns;
    least_ns = MIN (least_ns, time_ns);
  }
  return TRIAL_BYTES / (double) least_ns;
}

static void
check_rates (GgFindings *findings, GgDevice *device, GError **error)
{
  GgQueue *queue = device->ops->queue_new (device, error);
  GgBlock *to = queue != NULL ? gg_block_new (device, GG_BLOCK_DEVICE, TRIAL_BYTES, error) : NULL;
  GgBlock *pinned = to != NULL ? gg_block_new (device, GG_BLOCK_PINNED, TRIAL_BYTES, error) : NULL;
  gpointer pageable = pinned != NULL ? gg_pages_new (TRIAL_BYTES, error) : NULL;
  double slow = pageable != NULL ? time_upload (to, queue, pageable, FALSE, error) : 0;
  double fast = pinned != NULL && slow > 0 ? time_upload (to, queue, pinned->data, TRUE, error) : 0;

  if (fast > 0) {
    gg_findings_add (
        findings, fast < ENOUGH_GB_PER_SECOND ? GG_FINDING_WARNING : GG_FINDING_OK, "pcie",
        "Uploads run at %.1f GB/s from pinned memory, and at %.1f GB/s from pageable", fast, slow);
    gg_findings_prescribe (
        findings,
        "nvidia-smi --query-gpu=pcie.link.gen.current,pcie.link.width.current --format=csv");
  }
  if (pageable != NULL)
    gg_pages_free (pageable, TRIAL_BYTES);
  g_clear_pointer (&pinned, gg_block_free);
  g_clear_pointer (&to, gg_block_free);
  if (queue != NULL)
    device->ops->queue_free (device, queue);
}

/* Returns how many GPUs there are. */
static guint
check_gpu (GgFindings *findings, const char *root, int index)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GgDevice) device = gg_cuda_open (index, &error);
  GgGpuFacts facts = device != NULL ? gg_cuda_survey (index) : (GgGpuFacts){0};

  if (device != NULL) {
    gg_findings_add (findings, GG_FINDING_OK, "gpu",
                     "%s: compute capability %d.%d, %.0f GiB; it %s", device->description,
                     facts.major, facts.minor, (double) facts.memory_bytes / (1 << 30),
                     device->memory == GG_MEMORY_REGISTERED
                         ? "can register host memory"
                         : "cannot register host memory, so the application's own is copied");
    check_rates (findings, device, &error);
    /* After the copies, as an idle link slows down. */
    gg_check_pcie (findings, root, facts.bus_id);
    gg_findings_add (
        findings, facts.has_watchdog ? GG_FINDING_ADVICE : GG_FINDING_OK, "watchdog", "%s",
        facts.has_watchdog ? "A display's watchdog ends the process's CUDA if a kernel runs for "
                             "seconds; without the desktop there is none"
                           : "No display watchdog limits kernels");
    gg_prescribe_cure (findings, GG_CURE_WATCHDOG, NULL, 0);
  }
  if (error != NULL) {
    gg_findings_add (findings, GG_FINDING_WARNING, "gpu", "GPU %d: %s", index, error->message);
    gg_findings_prescribe (findings, "nvidia-smi");
  }
  return device != NULL ? device->n_devices : 0;
}

void
gg_check_gpus (GgFindings *findings, const char *root)
{
  GgCudaVersions versions = gg_cuda_get_versions ();

  if (versions.runtime == 0 || versions.driver == 0) {
    gg_findings_add (findings, GG_FINDING_ADVICE, "gpu", "%s, so frames are processed on the CPU",
                     versions.runtime == 0 ? "This gpugrab was built without CUDA"
                                           : "No NVIDIA driver is installed");
    gg_prescribe_cure (findings, versions.runtime == 0 ? GG_CURE_NO_TOOLKIT : GG_CURE_NO_DRIVER,
                       NULL, 0);
    return;
  }

  gboolean is_too_old = versions.driver / 1000 < versions.runtime / 1000;
  gg_findings_add (findings, is_too_old ? GG_FINDING_WARNING : GG_FINDING_OK, "gpu",
                   "The driver supports CUDA %d.%d, and gpugrab has the runtime %d.%d",
                   versions.driver / 1000, versions.driver % 1000 / 10, versions.runtime / 1000,
                   versions.runtime % 1000 / 10);
  gg_prescribe_cure (findings, GG_CURE_OLD_DRIVER, NULL, 0);
  for (guint i = 0, count = !is_too_old; i < count; i++) {
    guint found = check_gpu (findings, root, (int) i);
    count = MAX (count, found);
  }
}
