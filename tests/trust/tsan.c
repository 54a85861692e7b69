/* GLib's and GStreamer's locks and reference counts are futexes and atomics, which
 * ThreadSanitizer cannot see. These stand in for them, and tell it the order. */
#include <dlfcn.h>
#include <gst/gst.h>
#include <sanitizer/tsan_interface.h>

#define REAL(name) \
  (__extension__({ \
    static __typeof__ (&(name)) real; \
    if (!g_atomic_pointer_get (&real)) \
      __atomic_store_n (&real, dlsym (RTLD_NEXT, #name), __ATOMIC_RELAXED); \
    real; \
  }))
#define UNSEEN __attribute__ ((no_sanitize ("thread")))

UNSEEN void
g_mutex_lock (GMutex *mutex)
{
  REAL (g_mutex_lock) (mutex);
  __tsan_acquire (mutex);
}

UNSEEN void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_mutex_unlock) (mutex);
}

UNSEEN void
g_rec_mutex_lock (GRecMutex *rec_mutex)
{
  REAL (g_rec_mutex_lock) (rec_mutex);
  __tsan_acquire (rec_mutex);
}

UNSEEN void
g_rec_mutex_unlock (GRecMutex *rec_mutex)
{
  __tsan_release (rec_mutex);
  REAL (g_rec_mutex_unlock) (rec_mutex);
}

UNSEEN void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  REAL (g_cond_wait) (cond, mutex);
  __tsan_acquire (mutex);
}

UNSEEN gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean was_woken;

  __tsan_release (mutex);
  was_woken = REAL (g_cond_wait_until) (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return was_woken;
}

UNSEEN void
g_async_queue_push (GAsyncQueue *queue, gpointer data)
{
  __tsan_release (queue);
  REAL (g_async_queue_push) (queue, data);
}

UNSEEN gpointer
g_async_queue_pop (GAsyncQueue *queue)
{
  gpointer data = REAL (g_async_queue_pop) (queue);

  __tsan_acquire (queue);
  return data;
}

static _Thread_local GDestroyNotify clear_box;

UNSEEN static void
on_last_release (gpointer box)
{
  __tsan_acquire (box);
  if (clear_box)
    clear_box (box);
}

UNSEEN void
g_atomic_rc_box_release_full (gpointer mem_block, GDestroyNotify clear_func)
{
  __tsan_release (mem_block);
  clear_box = clear_func;
  REAL (g_atomic_rc_box_release_full) (mem_block, on_last_release);
}

void
g_atomic_rc_box_release (gpointer mem_block)
{
  g_atomic_rc_box_release_full (mem_block, NULL);
}

/* The last reference frees the object, after all that the other owners did with it. */
UNSEEN void
gst_mini_object_unref (GstMiniObject *mini_object)
{
  __tsan_release (mini_object);
  __tsan_acquire (mini_object);
  REAL (gst_mini_object_unref) (mini_object);
}

UNSEEN void (g_once_init_leave) (volatile void *location, gsize result)
{
  __tsan_release ((gpointer) location);
  REAL (g_once_init_leave) (location, result);
}

UNSEEN
gboolean (g_once_init_enter) (volatile void *location)
{
  gboolean is_first = REAL (g_once_init_enter) (location);

  __tsan_acquire ((gpointer) location);
  return is_first;
}
