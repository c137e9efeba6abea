/* Finds the centre of light in 30 frames with a kernel of the application's, on its own CUDA
 * stream. The kernel reads each image where gpugrab has written it, and the loop never waits for
 * it. The argument is a camera, `sim` unless one is named. */
#include <gpugrab/gpugrab.hpp>

#include <cstdio>
#include <cstring>

/* It only borrows the pixels, and is passed to a kernel by value. */
struct View {
  const guint8 *pixels;
  gsize stride;
  guint width, height;

  __host__ __device__ guint8
  operator() (guint x, guint y) const
  {
    return pixels[y * stride + x];
  }
};

struct Moments {
  unsigned long long mass, x, y;
};

static __host__ __device__ void
add_column (View view, guint x, Moments &sum)
{
  for (guint y = 0; y < view.height; y++) {
    unsigned long long value = view (x, y);
    sum = {sum.mass + value, sum.x + x * value, sum.y + y * value};
  }
}

static __global__ void
add_up (View view, Moments *total)
{
  guint x = blockIdx.x * blockDim.x + threadIdx.x;
  Moments sum = {};

  if (x >= view.width)
    return;
  add_column (view, x, sum);
  atomicAdd (&total->mass, sum.mass);
  atomicAdd (&total->x, sum.x);
  atomicAdd (&total->y, sum.y);
}

static void
check (cudaError_t status)
{
  if (status != cudaSuccess)
    throw std::runtime_error (cudaGetErrorString (status));
}

/* A delivered frame is finished, so the kernel has nothing to wait for. The next use of its memory
 * must wait for the kernel, and add_cuda_stream() sees to that. */
static void
enqueue (const gpugrab::Image &image, Moments *total, cudaStream_t queue)
{
  View view = {image.device_data (), image.stride_bytes (), image.width (), image.height ()};

  image.frame ().add_cuda_stream (queue);
  add_up<<<view.width / 128 + 1, 128, 0, queue>>> (view, total);
  check (cudaGetLastError ());
}

static Moments
add_up_on_cpu (const gpugrab::Image &image)
{
  std::vector<guint8> pixels = image.download ();
  Moments sum = {};

  for (guint x = 0; x < image.width (); x++)
    add_column ({pixels.data (), image.stride_bytes (), image.width (), image.height ()}, x, sum);
  return sum;
}

int
main (int argc, char **argv)
try {
  constexpr int n_frames = 30;
  Moments results[n_frames], first = {}, *totals = nullptr;
  cudaStream_t queue = nullptr;
  gpugrab::Stream stream (argc > 1 ? argv[1] : "sim", "output=mono8");

  stream.set_backend (GG_BACKEND_CUDA);
  stream.start ();
  check (cudaStreamCreateWithFlags (&queue, cudaStreamNonBlocking));
  check (cudaMalloc (&totals, sizeof results));
  check (cudaMemsetAsync (totals, 0, sizeof results, queue));

  for (int i = 0; i < n_frames; i++) {
    gpugrab::Image image = stream.pop ().image ();

    enqueue (image, totals + i, queue);
    if (i == 0)
      first = add_up_on_cpu (image);
  }

  check (cudaMemcpyAsync (results, totals, sizeof results, cudaMemcpyDeviceToHost, queue));
  check (cudaStreamSynchronize (queue));
  /* Only now, as it must outlive the frames that were told of it. */
  check (cudaStreamDestroy (queue));
  check (cudaFree (totals));
  for (const Moments &sum : results)
    std::printf ("%.2f, %.2f\n", double (sum.x) / sum.mass, double (sum.y) / sum.mass);
  if (std::memcmp (&results[0], &first, sizeof first) != 0)
    throw std::runtime_error ("The CPU finds another centre in the first frame");
} catch (const gpugrab::Error &error) {
  std::fprintf (stderr, "%s\n", error.what ());
  return error.code () == GG_ERROR_NO_GPU ? 77 : 1;
} catch (const std::exception &error) {
  std::fprintf (stderr, "%s\n", error.what ());
  return 1;
}
