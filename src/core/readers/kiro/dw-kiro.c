#include "readers/kiro/dw-kiro-private.h"

#include "model/dw-notice.h"
#include "readers/common/dw-reader-util.h"

void
dw_kiro_add_result (DwPass *pass, const char *call_id, const char *status, const DwJson *parts)
{
  g_autoptr (GString) output = g_string_new (NULL);
  gboolean has_failed = status == NULL || g_ascii_strcasecmp (status, "success") != 0;

  DW_JSON_FOREACH (part, parts)
    {
      const DwJson *value = dw_reader_pick (part, "data", "Text", "Json", NULL);
      g_autofree char *text =
          dw_json_equals (part, "kind", "image") ? NULL : dw_reader_dup_output (value);

      dw_reader_join (output, DW_READER_OWN_LINE, text);
      has_failed |= dw_reader_has_failed (value);
    }
  dw_pass_answer_call (pass, call_id, output->str, has_failed);
}

double
dw_kiro_sum_credits (const DwJson *entries, const char *key)
{
  double credits = 0;

  DW_JSON_FOREACH (entry, entries)
    if (dw_json_string (entry, "unit") == NULL || dw_json_equals (entry, "unit", "credit"))
      credits += dw_json_double (entry, key);
  return credits;
}

void
dw_kiro_add_credits (DwPass *pass, double credits)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *text = NULL;

  if (credits <= 0 || dw_pass_get_next_event (pass) == 0)
    return;

  g_ascii_formatd (number, sizeof number, credits < 1 ? "%.3g" : "%.2f", credits);
  text = g_strdup_printf (DW_NOTICE_CREDITS, number);
  dw_pass_set_time (pass, DW_TIME_UNKNOWN);
  dw_pass_set_inherited (pass, FALSE);
  dw_pass_add (pass, DW_EVENT_NOTICE, text);
}

static void
read_session (DwPass *pass)
{
  static const struct
  {
    const char *layout;
    void (*read) (DwPass *pass, const DwFile *file);
  } generations[] = {
    { "cli", dw_kiro_read_cli },   { "classic", dw_kiro_read_classic },
    { "ide", dw_kiro_read_ide },   { "workspace", dw_kiro_read_workspace },
    { "chat", dw_kiro_read_chat },
  };
  const DwFile *file = dw_unit_get_main (dw_pass_get_unit (pass));

  for (gsize i = 0; i < G_N_ELEMENTS (generations); i++)
    if (g_str_equal (file->layout->name, generations[i].layout))
      generations[i].read (pass, file);
}

const DwReader dw_kiro_reader = { .version = 1, .read = read_session };
