#include "base/dw-install.h"
#include "dw-ui.h"

static void
activate_cb (GtkApplication *application)
{
  dw_ui_init ();
  gtk_window_present (GTK_WINDOW (adw_application_window_new (application)));
}

int
main (int argc, char **argv)
{
  g_autoptr (AdwApplication) application = NULL;

  dw_install_init_locale ();
  application = adw_application_new (DW_APP_ID, G_APPLICATION_DEFAULT_FLAGS);
  g_signal_connect (application, "activate", G_CALLBACK (activate_cb), NULL);
  return g_application_run (G_APPLICATION (application), argc, argv);
}
