#include "dw-net.h"
#include "os/dw-install.h"
#include "os/dw-system.h"

int
main (int argc, char **argv)
{
  dw_system_init ();
  if (argc == 2 && g_str_equal (argv[1], "fetch"))
    {
      dw_install_init_bundle ();
      return dw_net_fetch ();
    }
  if (argc > 6 && g_str_equal (argv[1], "stub"))
    return dw_net_stub (argv[2], argv[3], argv[4], argv[5], (const char *const *) argv + 6);

  g_printerr ("driftwood-net makes requests and serves the stub model for driftwood, which starts "
              "it when needed.\n");
  return 4;
}
