#include "dw-net.h"

int
main (int argc, char **argv)
{
  if (argc == 2 && g_str_equal (argv[1], "fetch"))
    return dw_net_fetch ();

  g_printerr ("driftwood-net makes requests and serves the stub model for driftwood, which starts "
              "it when needed.\n");
  return 4;
}
