#include "ui/support/dw-sidebar-test.h"

void
dw_sidebar_test_install_agent (const char *shell_code)
{
  g_autofree char *script =
      g_strconcat ("if [ \"$1\" = --version ]; then echo 1.10.0; exit; fi\n", shell_code, NULL);

  dw_test_write_script ("pi", script);
  dw_test_set_age ("bin/pi", 100 * DW_TEST_DAY);
}

void
dw_sidebar_test_write_config (void)
{
  g_autoptr (DwContext) context = dw_test_new_context ();
  g_autoptr (GString) config = g_string_new ("{\"offline\": true, \"agents\": {");

  for (guint i = 0; i < context->agents->len; i++)
    {
      const DwAgent *agent = context->agents->pdata[i];

      if (!g_str_equal (agent->key, "pi"))
        g_string_append_printf (config, "\"%s\": {\"enabled\": false},", agent->key);
    }
  g_string_append (config, "\"pi\": {\"max_verified_version\": \"1.10.0\"}}}");
  dw_test_write (DW_TEST_CONFIG, config->str);
}

void
dw_sidebar_test_set_up (void)
{
  dw_sidebar_test_write_config ();
  dw_test_use_fixture ("pi/tools");
  dw_test_use_fixture ("pi/branches");
  dw_sidebar_test_install_agent ("exit 1");
}

void
dw_sidebar_test_install_working_agent (void)
{
  g_autofree char *code =
      g_strdup_printf ("'%s' \"$@\"", dw_test_source_path ("tests/support/fake-pi.py"));

  dw_sidebar_test_install_agent (code);
}

void
dw_sidebar_test_patch_config (const char *patch)
{
  g_autoptr (DwContext) context = dw_test_new_context ();

  g_assert_true (dw_config_save_patch (context->config, patch, NULL));
}

void
dw_sidebar_test_lower_verified_version (void)
{
  dw_sidebar_test_patch_config ("{\"agents\": {\"pi\": {\"max_verified_version\": \"1.9.0\"}}}");
}

void
dw_sidebar_test_unfold_readable (void)
{
  dw_ui_test_click (NULL, "Nothing to Do");
  dw_ui_test_click (NULL, "Pi: Readable");
}

void
dw_sidebar_test_choose_from_menu (const char *item)
{
  dw_ui_test_click (NULL, "More Actions");
  dw_ui_test_click (NULL, item);
}

void
dw_sidebar_test_run_check (void)
{
  dw_ui_test_click (NULL, "Run Format Check");
  dw_window_test_settle ();
  dw_ui_test_wait_for_text (dw_window_test_get_sidebar (), "Checked ");
}
