/* Frames and their images. Include <gpugrab/gpugrab.hpp>. */
#pragma once

#include <gpugrab/cxx/handle.hpp>

#include <array>
#include <optional>
#include <vector>

namespace gpugrab
{

class Image;

/* It takes up a slot of its stream until it and all its images are gone. */
class Frame : public detail::Handle<Frame, GgFrame, gg_frame_ref, gg_frame_unref>
{
public:
  using Handle::Handle;

  /* That of the first pipeline, or of the one named. */
  Image image () const;
  Image image (const std::string &pipeline) const;

  guint64
  id () const
  {
    return gg_frame_get_id (get ());
  }

  guint64
  timestamp_ns () const
  {
    return gg_frame_get_timestamp_ns (get ());
  }

  gint64
  host_time_ns () const
  {
    return gg_frame_get_host_time_ns (get ());
  }

  gint64
  utc_ns () const
  {
    return gg_frame_get_utc_ns (get ());
  }

  guint64
  trigger_number () const
  {
    return gg_frame_get_trigger_number (get ());
  }

  /* -1 on the CPU backend. */
  int
  gpu () const
  {
    return gg_frame_get_gpu (get ());
  }

  std::optional<double>
  chunk (const std::string &name) const
  {
    double value = 0;
    return gg_frame_get_chunk_float (get (), detail::pass_text (name), &value)
               ? std::optional (value)
               : std::nullopt;
  }

  /* Takes a cudaStream_t. The frame's memory is not reused before its work has finished. */
  void
  add_cuda_stream (void *stream) const
  {
    call (gg_frame_add_cuda_stream, get (), stream);
  }
};

/* What one pipeline made of a frame, which it keeps. */
class Image
{
public:
  Image (Frame frame, GgImage *image) noexcept : frame_ (std::move (frame)), image_ (image)
  {
  }

  GgImage *
  get () const
  {
    return image_;
  }

  const Frame &
  frame () const
  {
    return frame_;
  }

  guint
  width () const
  {
    return gg_image_get_width (image_);
  }

  guint
  height () const
  {
    return gg_image_get_height (image_);
  }

  guint
  channel_count () const
  {
    return gg_image_get_channel_count (image_);
  }

  gsize
  stride_bytes () const
  {
    return gg_image_get_stride_bytes (image_);
  }

  gsize
  size_bytes () const
  {
    return gg_image_get_size_bytes (image_);
  }

  guint
  tile_count () const
  {
    return gg_image_get_tile_count (image_);
  }

  guint
  component_count () const
  {
    return gg_image_get_component_count (image_);
  }

  std::vector<gsize>
  dimensions () const
  {
    std::vector<gsize> sizes (GG_MAX_DIMENSIONS);
    sizes.resize (gg_image_get_dimensions (image_, sizes.data ()));
    return sizes;
  }

  /* x, y, width and height. */
  std::array<guint, 4>
  tile (guint index) const
  {
    std::array<guint, 4> crop{};
    gg_image_get_tile (image_, check_tile (index), &crop[0], &crop[1], &crop[2], &crop[3]);
    return crop;
  }

  gint64
  first_row () const
  {
    return gg_image_get_first_row (image_);
  }

  guint
  overlap_rows () const
  {
    return gg_image_get_overlap_rows (image_);
  }

  GgOutput
  output () const
  {
    return gg_image_get_output (image_);
  }

  template <typename Sample = guint8>
  Sample *
  device_data () const
  {
    return static_cast<Sample *> (gg_image_get_device_data (image_));
  }

  /* Null unless the stream has a host copy. */
  template <typename Sample = guint8>
  Sample *
  host_data () const
  {
    return static_cast<Sample *> (gg_image_get_host_data (image_));
  }

  void
  download (void *data, gsize size, gsize stride_bytes = 0) const
  {
    call (gg_image_download, image_, data, size, stride_bytes);
  }

  template <typename Sample = guint8>
  std::vector<Sample>
  download () const
  {
    std::vector<Sample> samples ((size_bytes () + sizeof (Sample) - 1) / sizeof (Sample));
    if (!samples.empty ())
      download (samples.data (), size_bytes ());
    return samples;
  }

  void
  save (const std::string &path) const
  {
    call (gg_image_save, image_, detail::pass_text (path));
  }

  std::array<double, 2>
  map_to_sensor (double x, double y, guint tile = 0) const
  {
    std::array point{x, y};
    gg_image_map_tile_points_to_sensor (image_, check_tile (tile), point.data (), 1, point.data ());
    return point;
  }

  /* A box, by its edges. */
  std::array<double, 4>
  map_to_sensor (double left, double top, double right, double bottom, guint tile = 0) const
  {
    std::array box{left, top, right, bottom};
    gg_image_map_tile_boxes_to_sensor (image_, check_tile (tile), box.data (), 1, box.data ());
    return box;
  }

private:
  guint
  check_tile (guint index) const
  {
    if (index >= tile_count ())
      throw std::out_of_range ("The image has no tile " + std::to_string (index));
    return index;
  }

  Frame frame_;
  GgImage *image_;
};

inline Image
Frame::image () const
{
  return {*this, gg_frame_get_image (get (), nullptr)};
}

inline Image
Frame::image (const std::string &pipeline) const
{
  if (GgImage *found = gg_frame_get_image (get (), detail::pass_text (pipeline)))
    return {*this, found};
  std::string message = "The frame has no image of a pipeline \"" + pipeline + "\"";
  throw Error ({GG_ERROR, GG_ERROR_NOT_FOUND, message.data ()});
}

} // namespace gpugrab
