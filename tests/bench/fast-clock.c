/* Linked with the desktop module, this frees it from the pace of speech, so that a benchmark can
 * time its work. The symbol is hidden: GLib and the library keep the real clock. */
#include <stdint.h>
#include <time.h>

#define SPEED_UP 10000

__attribute__ ((visibility ("hidden"))) int64_t g_get_monotonic_time (void);

int64_t
g_get_monotonic_time (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return SPEED_UP * ((int64_t) now.tv_sec * 1000000 + now.tv_nsec / 1000);
}
