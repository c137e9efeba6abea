/* Where frames come from. Include <gpugrab/gpugrab.hpp>. */
#pragma once

#include <gpugrab/cxx/handle.hpp>

namespace gpugrab
{

/* A camera, a replay or a feed. */
class Source : public detail::Handle<Source, GgSource, gg_source_ref, gg_source_unref>
{
public:
  using Handle::Handle;

  explicit Source (const std::string &address)
      : Handle ({}, call (gg_source_open, detail::pass_text (address)))
  {
  }

  std::string
  address () const
  {
    return gg_source_get_address (get ());
  }
};

/* A source with features. */
class Camera : public Source
{
public:
  explicit Camera (const std::string &address) : Camera (Source (address))
  {
  }

  explicit Camera (Source source) : Source (std::move (source))
  {
    if (features () == nullptr)
      throw Error (
          {GG_ERROR, GG_ERROR_UNSUPPORTED, const_cast<char *> ("The source is no camera")});
  }

  /* For the calls of camera.h. */
  GgCamera *
  features () const noexcept
  {
    return gg_source_get_camera (get ());
  }

  /* Takes text, a number or a bool. */
  template <typename Value>
  void
  set (const std::string &feature, const Value &value) const
  {
    const char *name = detail::pass_text (feature);

    if constexpr (std::is_same_v<Value, bool>)
      call (gg_camera_set_boolean, features (), name, value);
    else if constexpr (std::is_integral_v<Value>)
      call (gg_camera_set, features (), name, std::to_string (value).c_str ());
    else if constexpr (std::is_floating_point_v<Value>)
      call (gg_camera_set_float, features (), name, static_cast<double> (value));
    else
      call (gg_camera_set, features (), name, detail::pass_text (std::string (value)));
  }

  std::string
  get_text (const std::string &feature) const
  {
    return detail::take_text (call (gg_camera_get, features (), detail::pass_text (feature)));
  }

  gint64
  get_integer (const std::string &feature) const
  {
    return read (gg_camera_get_integer, feature);
  }

  double
  get_float (const std::string &feature) const
  {
    return read (gg_camera_get_float, feature);
  }

  bool
  get_boolean (const std::string &feature) const
  {
    return read (gg_camera_get_boolean, feature) != 0;
  }

  void
  execute (const std::string &command) const
  {
    call (gg_camera_execute, features (), detail::pass_text (command));
  }

  void
  load_features (const std::string &path, GgLoadFlags flags = GG_LOAD_DEFAULT) const
  {
    call (gg_camera_load_features, features (), detail::pass_text (path), flags);
  }

  void
  save_features (const std::string &path) const
  {
    call (gg_camera_save_features, features (), detail::pass_text (path));
  }

  void
  set_trigger_source (const std::string &source) const
  {
    call (gg_camera_set_trigger_source, features (), detail::pass_text (source));
  }

  guint64
  trigger () const
  {
    return call (gg_camera_trigger, features ());
  }

private:
  template <typename Value>
  Value
  read (gboolean (*getter) (GgCamera *, const char *, Value *, GError **),
        const std::string &feature) const
  {
    Value value{};
    call (getter, features (), detail::pass_text (feature), &value);
    return value;
  }
};

/* A source that the application fills. */
class Feed : public detail::Handle<Feed, GgFeed, gg_feed_ref, gg_feed_unref>
{
public:
  using Handle::Handle;

  Feed (const std::string &format, guint width, guint height)
      : Handle ({}, call (gg_feed_new, call (gg_format_parse, detail::pass_text (format)), width,
                          height))
  {
  }

  operator Source () const
  {
    return Source::retain (gg_feed_get_source (get ()));
  }

  /* Has `fill (void *data, size_t size)` write a frame into a page-locked buffer, and submits
   * that. If it throws, no frame is made. A time-out throws too, as the frame would be lost. */
  template <typename Fill>
  void
  submit (Fill &&fill, Timeout timeout = no_timeout) const
  {
    auto discard = [this] (GgFeedBuffer *buffer) { gg_feed_discard (get (), buffer); };
    std::unique_ptr<GgFeedBuffer, decltype (discard)> buffer{
        call (gg_feed_take_buffer, get (), timeout.us ()), discard};

    fill (gg_feed_buffer_get_data (buffer.get ()), gg_feed_buffer_get_size_bytes (buffer.get ()));
    call (gg_feed_submit, get (), buffer.release ());
  }
};

} // namespace gpugrab
