#include "index/search/dw-threads-private.h"
#include "support/dw-test.h"

#define N_ITEMS 200

typedef struct
{
  guint last; /* The call for this position ends the work. */
  int calls[N_ITEMS];
} Work;

/* It is slow enough for more threads to start. */
static gboolean
count_cb (guint position, gpointer data)
{
  Work *work = data;

  g_usleep (100);
  g_atomic_int_inc (&work->calls[position]);
  return position < work->last;
}

static void
test_spread (void)
{
  static const guint lasts[] = { 0, 3, 60, N_ITEMS - 1, N_ITEMS };

  for (gsize i = 0; i < G_N_ELEMENTS (lasts); i++)
    {
      Work work = { lasts[i] };

      g_assert_cmpint (dw_threads_spread (N_ITEMS, count_cb, &work), ==, work.last < N_ITEMS);

      /* Each of the other three threads may have taken one more. */
      for (guint position = 0; position < N_ITEMS; position++)
        if (position <= work.last)
          g_assert_cmpint (work.calls[position], ==, 1);
        else
          g_assert_cmpint (work.calls[position], <=, position <= work.last + 3 ? 1 : 0);
    }
}

int
main (int argc, char **argv)
{
  dw_test_init (&argc, &argv);
  dw_test_add ("/threads/spread", test_spread);
  return g_test_run ();
}
