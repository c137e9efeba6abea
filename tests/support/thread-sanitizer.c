/* ThreadSanitizer cannot see into GLib, whose locks are its own. These stand in front of GLib's
 * functions, for GLib and Aravis too, and tell it what each one orders. */
#include <dlfcn.h>
#include <gio/gio.h>
#include <gpugrab/types.h>
#include <sanitizer/tsan_interface.h>

#define WRAPPER GG_API __attribute__ ((no_sanitize_thread))
#define FIND_REAL(name)                                                                            \
  static __typeof__ (&(name)) real;                                                                \
  if (real == NULL)                                                                                \
  *(gpointer *) &real = dlsym (RTLD_NEXT, #name)

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier) */
WRAPPER const char *__tsan_default_options (void);

const char *
__tsan_default_options (void)
{
  return "ignore_noninstrumented_modules=1 halt_on_error=1";
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

WRAPPER void
g_mutex_lock (GMutex *mutex)
{
  FIND_REAL (g_mutex_lock);
  real (mutex);
  __tsan_acquire (mutex);
}

WRAPPER gboolean
g_mutex_trylock (GMutex *mutex)
{
  FIND_REAL (g_mutex_trylock);
  gboolean is_locked = real (mutex);
  if (is_locked)
    __tsan_acquire (mutex);
  return is_locked;
}

WRAPPER void
g_mutex_unlock (GMutex *mutex)
{
  FIND_REAL (g_mutex_unlock);
  __tsan_release (mutex);
  real (mutex);
}

WRAPPER void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  FIND_REAL (g_cond_wait);
  __tsan_release (mutex);
  real (cond, mutex);
  __tsan_acquire (mutex);
}

WRAPPER gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  FIND_REAL (g_cond_wait_until);
  __tsan_release (mutex);
  gboolean is_in_time = real (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return is_in_time;
}

WRAPPER void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  FIND_REAL (g_async_queue_push);
  __tsan_release (queue);
  real (queue, data);
}

WRAPPER gpointer
g_async_queue_try_pop (GAsyncQueue *queue)
{
  FIND_REAL (g_async_queue_try_pop);
  gpointer data = real (queue);
  __tsan_acquire (queue);
  return data;
}

WRAPPER gboolean
g_atomic_ref_count_dec (gatomicrefcount *arc)
{
  FIND_REAL (g_atomic_ref_count_dec);
  __tsan_release (arc);
  gboolean is_last = real (arc);
  if (is_last)
    __tsan_acquire (arc);
  return is_last;
}

static _Thread_local GDestroyNotify pending_clear;

static void
clear_box (gpointer box)
{
  __tsan_acquire (box);
  if (pending_clear != NULL)
    pending_clear (box);
}

WRAPPER void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  FIND_REAL (g_atomic_rc_box_release_full);
  __tsan_release (mem_block);
  pending_clear = clear_func;
  real (mem_block, clear_box);
}

/* GLib calls its own locks directly, so its hand-overs between threads need wrappers too. */

static void
run_task (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  GTaskThreadFunc func = NULL;

  __tsan_acquire (task);
  *(gpointer *) &func = g_object_get_data (G_OBJECT (task), "func");
  func (task, object, data, cancellable);
}

WRAPPER void
g_task_run_in_thread (GTask *task, GTaskThreadFunc task_func)
{
  FIND_REAL (g_task_run_in_thread);
  g_object_set_data (G_OBJECT (task), "func", *(gpointer *) &task_func);
  __tsan_release (task);
  real (task, run_task);
}

WRAPPER gboolean
g_thread_pool_push (GThreadPool *pool, gpointer data, GError **error)
{
  FIND_REAL (g_thread_pool_push);
  __tsan_release (data);
  return real (pool, data, error);
}

/* The first call that a camera's control thread makes on a task. */
WRAPPER gboolean
g_task_return_error_if_cancelled (GTask *task)
{
  FIND_REAL (g_task_return_error_if_cancelled);
  __tsan_acquire (task);
  return real (task);
}

/* One for all tasks, as nothing says which of them a thread pool has finished. */
static char task_results;

#define WRAP_RETURN(name, parameters, arguments)                                                   \
  WRAPPER void name parameters                                                                     \
  {                                                                                                \
    FIND_REAL (name);                                                                              \
    __tsan_release (&task_results);                                                                \
    real arguments;                                                                                \
  }

WRAP_RETURN (g_task_return_error, (GTask * task, GError *error), (task, error))
WRAP_RETURN (g_task_return_boolean, (GTask * task, gboolean result), (task, result))
WRAP_RETURN (g_task_return_int, (GTask * task, gssize result), (task, result))
WRAP_RETURN (g_task_return_pointer, (GTask * task, gpointer result, GDestroyNotify result_destroy),
             (task, result, result_destroy))

WRAPPER void
g_thread_pool_free (GThreadPool *pool, gboolean immediate, gboolean wait_)
{
  FIND_REAL (g_thread_pool_free);
  real (pool, immediate, wait_);
  __tsan_acquire (&task_results);
}

static void
call_back (GObject *object, GAsyncResult *result, gpointer data)
{
  GAsyncReadyCallback callback = NULL;

  __tsan_acquire (&task_results);
  *(gpointer *) &callback = g_object_get_data (G_OBJECT (result), "callback");
  callback (object, result, data);
}

WRAPPER GTask *
g_task_new (gpointer source_object, GCancellable *cancellable, GAsyncReadyCallback callback,
            gpointer callback_data)
{
  FIND_REAL (g_task_new);
  GTask *task =
      real (source_object, cancellable, callback != NULL ? call_back : NULL, callback_data);

  g_object_set_data (G_OBJECT (task), "callback", *(gpointer *) &callback);
  __tsan_release (&task_results);
  return task;
}

/* gpugrab has one kind of source. */
static GSourceFuncs *attachment_funcs;

__attribute__ ((no_sanitize_thread)) static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  __tsan_acquire (source);
  gboolean goes_on = attachment_funcs->dispatch (source, callback, data);
  __tsan_release (source);
  return goes_on;
}

__attribute__ ((no_sanitize_thread)) static void
finalize (GSource *source)
{
  __tsan_acquire (source);
  attachment_funcs->finalize (source);
}

WRAPPER GSource *
g_source_new (GSourceFuncs *source_funcs, guint struct_size)
{
  static GSourceFuncs funcs = {.dispatch = dispatch, .finalize = finalize};
  Dl_info theirs, ours;
  FIND_REAL (g_source_new);

  if (!dladdr (source_funcs, &theirs) || !dladdr (&funcs, &ours) ||
      theirs.dli_fbase != ours.dli_fbase)
    return real (source_funcs, struct_size);
  attachment_funcs = source_funcs;
  return real (&funcs, struct_size);
}

WRAPPER guint
g_source_attach (GSource *source, GMainContext *context)
{
  FIND_REAL (g_source_attach);
  __tsan_release (source);
  return real (source, context);
}

WRAPPER void
g_source_unref (GSource *source)
{
  FIND_REAL (g_source_unref);
  __tsan_release (source);
  real (source);
}
