#include "opencl/base/memory.h"

#include <sys/mman.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

/* A smaller block is not worth a mapping, and with malloc the sanitizers can check its bounds. */
#define LEAST_MAPPED ((gsize) 256 * 1024)

gpointer
cltts_pages_new (gsize size)
{
  gpointer pages;

  if (size < LEAST_MAPPED)
    return g_try_malloc0 (size);
  pages = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? NULL : pages;
}

void
cltts_pages_free (gpointer pages, gsize size)
{
  if (size < LEAST_MAPPED)
    g_free (pages);
  else if (pages)
    munmap (pages, size);
}

void
cltts_memory_trim (void)
{
#ifdef __GLIBC__
  malloc_trim (0);
#endif
}
