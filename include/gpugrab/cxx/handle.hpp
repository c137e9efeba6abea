/* Errors and ownership. Include <gpugrab/gpugrab.hpp>. */
#pragma once

#include <gpugrab/gpugrab.h>

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

namespace gpugrab
{

class Error : public std::runtime_error
{
public:
  explicit Error (const GError &cause)
      : std::runtime_error (cause.message), code_ (static_cast<GgError> (cause.code))
  {
  }

  GgError
  code () const noexcept
  {
    return code_;
  }

private:
  GgError code_;
};

/* A time-out, from any std::chrono duration. One that has passed already only polls. */
class Timeout
{
public:
  constexpr Timeout () = default;

  template <typename Count, typename Period>
  constexpr Timeout (std::chrono::duration<Count, Period> duration)
  {
    /* In floating point, since hours::max() does not fit into microseconds. */
    double us = std::chrono::duration<double, std::micro> (duration).count ();
    us_ = us > 1e15 ? GG_WAIT_FOREVER : us > 0 ? static_cast<gint64> (us + 0.999) : 0;
  }

  constexpr gint64
  us () const noexcept
  {
    return us_;
  }

private:
  gint64 us_ = GG_WAIT_FOREVER;
};

inline constexpr Timeout no_timeout;

/* Calls a C function whose last argument is a GError, and throws that:
 * gpugrab::call (gg_camera_set_ptp, camera.get (), true) */
template <typename Function, typename... Arguments>
auto
call (Function function, Arguments... arguments)
{
  GError *failure = nullptr;
  auto result = function (arguments..., &failure);

  if (std::unique_ptr<GError, void (*) (GError *)> owner{failure, gg_free_error})
    throw Error (*failure);
  return result;
}

namespace detail
{

inline std::string
take_text (char *text)
{
  std::unique_ptr<char, void (*) (gpointer)> owner{text, gg_free};
  return text != nullptr ? text : "";
}

/* The C API would silently stop at a zero byte. */
inline const char *
pass_text (const std::string &text)
{
  if (text.find ('\0') != std::string::npos)
    throw Error ({GG_ERROR, GG_ERROR_INVALID, const_cast<char *> ("A text has a zero byte in it")});
  return text.c_str ();
}

/* Marks the constructors that take a reference over. */
struct Adopt {
};

template <typename Owner, typename Object, Object *(*ref) (Object *), void (*unref) (Object *)>
class Handle
{
public:
  Handle (Adopt, Object *object) noexcept : object_ (object)
  {
  }

  Handle (const Handle &other) noexcept
      : object_ (other.object_ != nullptr ? ref (other.object_) : nullptr)
  {
  }

  Handle (Handle &&other) noexcept : object_ (std::exchange (other.object_, nullptr))
  {
  }

  Handle &
  operator= (Handle other) noexcept
  {
    std::swap (object_, other.object_);
    return *this;
  }

  ~Handle ()
  {
    if (object_ != nullptr)
      unref (object_);
  }

  static Owner
  retain (Object *object)
  {
    return Owner (Adopt{}, ref (object));
  }

  /* Null after a move. */
  Object *
  get () const noexcept
  {
    return object_;
  }

private:
  Object *object_;
};

} // namespace detail
} // namespace gpugrab
