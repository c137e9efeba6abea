/* Ranges and callbacks, for streams and rigs alike. Include <gpugrab/gpugrab.hpp>. */
#pragma once

#include <gpugrab/cxx/handle.hpp>

#include <cstddef>
#include <exception>
#include <iterator>
#include <optional>

namespace gpugrab
{

/* Runs the callbacks of a GMainContext, or of the default one. */
class MainLoop
{
public:
  explicit MainLoop (GMainContext *context = nullptr)
      : context_ (g_main_context_ref (context != nullptr ? context : g_main_context_default ()),
                  g_main_context_unref)
  {
  }

  /* Until quit(), or until a callback throws, which this call then does. */
  void
  run ()
  {
    MainLoop *outer = std::exchange (current_, this);

    while (exception_ == nullptr && !g_atomic_int_compare_and_exchange (&must_quit_, TRUE, FALSE))
      g_main_context_iteration (context_.get (), TRUE);
    current_ = outer;
    if (exception_ != nullptr)
      std::rethrow_exception (std::exchange (exception_, nullptr));
  }

  /* From any thread, and also before run(). */
  void
  quit () noexcept
  {
    g_atomic_int_set (&must_quit_, TRUE);
    g_main_context_wakeup (context_.get ());
  }

  /* No exception may pass through C. Under another loop, such as Qt's, one ends the program, as
   * it does in a thread. */
  template <typename Function>
  static void
  dispatch (const Function &function) noexcept
  {
    try {
      function ();
    } catch (...) {
      if (current_ == nullptr)
        std::terminate ();
      if (current_->exception_ == nullptr)
        current_->exception_ = std::current_exception ();
    }
  }

private:
  static inline thread_local MainLoop *current_ = nullptr;
  std::unique_ptr<GMainContext, void (*) (GMainContext *)> context_;
  std::exception_ptr exception_;
  gint must_quit_ = FALSE;
};

/* The frames of a stream or the sets of a rig, for one pass. It ends at a stop or the end of a
 * replay, and throws if the stream fails or the time between two runs out. */
template <typename Producer, typename Item> class Range
{
public:
  class iterator
  {
  public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Item;
    using difference_type = std::ptrdiff_t;
    using pointer = const Item *;
    using reference = const Item &;

    iterator () = default;

    explicit iterator (Range *range) : range_ (range)
    {
    }

    /* At the end, it throws the Error that ended the range. */
    reference
    operator* () const
    {
      const std::optional<Item> &item = range_->await ();

      if (!item)
        std::rethrow_exception (range_->end_);
      return *item;
    }

    pointer
    operator->() const
    {
      return &**this;
    }

    /* The wait comes with the next look, so that taking N frames does not wait for one more. */
    iterator &
    operator++ ()
    {
      range_->await ();
      range_->item_.reset ();
      return *this;
    }

    void
    operator++ (int)
    {
      ++*this;
    }

    bool
    operator== (const iterator &other) const
    {
      return is_at_end () == other.is_at_end ();
    }

    bool
    operator!= (const iterator &other) const
    {
      return !(*this == other);
    }

  private:
    bool
    is_at_end () const
    {
      return range_ == nullptr || !range_->await ();
    }

    Range *range_ = nullptr;
  };

  Range (Producer producer, Timeout timeout) : producer_ (std::move (producer)), timeout_ (timeout)
  {
  }

  iterator
  begin ()
  {
    return iterator (this);
  }

  iterator
  end ()
  {
    return {};
  }

private:
  const std::optional<Item> &
  await ()
  {
    try {
      if (!item_ && !end_)
        item_ = producer_.pop (timeout_);
    } catch (const Error &error) {
      if (error.code () != GG_ERROR_END_OF_STREAM && error.code () != GG_ERROR_NOT_RUNNING)
        throw;
      end_ = std::current_exception ();
    }
    return item_;
  }

  Producer producer_;
  Timeout timeout_;
  std::optional<Item> item_;
  std::exception_ptr end_;
};

namespace detail
{

/* What a stream and a rig have in common. `Calls` names their C functions. */
template <typename Owner, typename Item, typename Calls>
class Delivery : public Handle<Owner, typename Calls::Object, Calls::ref, Calls::unref>
{
  using Object = typename Calls::Object;

public:
  using Handle<Owner, Object, Calls::ref, Calls::unref>::Handle;

  void
  start () const
  {
    call (Calls::start, this->get ());
  }

  void
  stop () const
  {
    Calls::stop (this->get ());
  }

  /* Throws also at the time-out, a stop and the end of a replay. */
  Item
  pop (Timeout timeout = no_timeout) const
  {
    return {Adopt{}, call (Calls::pop, this->get (), timeout.us ())};
  }

  /* The same, but gives nothing at the time-out. */
  std::optional<Item>
  try_pop (Timeout timeout = std::chrono::seconds (0)) const
  {
    GError *failure = nullptr;
    auto *item = Calls::pop (this->get (), timeout.us (), &failure);
    std::unique_ptr<GError, void (*) (GError *)> owner{failure, gg_free_error};

    if (item != nullptr)
      return Item (Adopt{}, item);
    if (failure->code != GG_ERROR_TIMEOUT)
      throw Error (*failure);
    return std::nullopt;
  }

  /* Calls `function (GgState, std::optional<Error>)` on the context, in place of an earlier one. A
   * callback that owns a copy of this object keeps it alive until detach(), so capture a reference.
   */
  template <typename Function>
  void
  on_state (Function function, GMainContext *context = nullptr) const
  {
    Calls::attach_state (this->get (), context, report<Function>,
                         new Function (std::move (function)), destroy<Function>);
  }

  /* Removes both callbacks. */
  void
  detach () const
  {
    Calls::attach (this->get (), nullptr, nullptr, nullptr, nullptr);
    Calls::attach_state (this->get (), nullptr, nullptr, nullptr, nullptr);
  }

  int
  fd () const
  {
    return Calls::get_fd (this->get ());
  }

  void *
  wait_handle () const
  {
    return Calls::get_wait_handle (this->get ());
  }

  GgState
  state () const
  {
    return Calls::get_state (this->get ());
  }

  guint64
  counter (typename Calls::Counter which) const
  {
    return Calls::get_counter (this->get (), which);
  }

protected:
  template <typename Function>
  void
  attach (Function function, GMainContext *context) const
  {
    Calls::attach (this->get (), context, deliver<Function>, new Function (std::move (function)),
                   destroy<Function>);
  }

private:
  template <typename Function>
  static void
  destroy (gpointer function) noexcept
  {
    delete static_cast<Function *> (function);
  }

  template <typename Function>
  static void
  deliver (Object *, decltype (std::declval<Item> ().get ()) item, gpointer function) noexcept
  {
    MainLoop::dispatch ([&] { (*static_cast<Function *> (function)) (Item::retain (item)); });
  }

  template <typename Function>
  static void
  report (Object *, GgState state, const GError *cause, gpointer function) noexcept
  {
    MainLoop::dispatch ([&] {
      auto error = cause != nullptr ? std::optional (Error (*cause)) : std::nullopt;
      (*static_cast<Function *> (function)) (state, std::move (error));
    });
  }
};

} // namespace detail
} // namespace gpugrab
