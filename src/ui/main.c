#include "driftwood.h"
#include "window/dw-application.h"

int
main (int argc, char **argv)
{
  g_autoptr (DwApplication) application = NULL;

  dw_system_init ();
  dw_install_init_bundle ();
  dw_locale_init ();
  application = dw_application_new ();
  return g_application_run (G_APPLICATION (application), argc, argv);
}
