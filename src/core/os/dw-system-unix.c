#include "os/dw-memory.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

#define LARGE_BLOCK (1024 * 1024)

void
dw_memory_return_large_blocks (void)
{
#ifdef __GLIBC__
  mallopt (M_MMAP_THRESHOLD, LARGE_BLOCK);
  mallopt (M_TRIM_THRESHOLD, 4 * LARGE_BLOCK);
#endif
}
