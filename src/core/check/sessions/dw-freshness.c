#include "check/sessions/dw-freshness.h"

#include "base/dw-time.h"
#include "base/dw-version.h"
#include "check/dw-verdict.h"

#define DEFAULT_WINDOW_DAYS 14
#define MAX_WINDOW_DAYS 1000000

gint64
dw_freshness_get_window (const DwJson *descriptor)
{
  double days = dw_json_double (descriptor, "weekly.freshness_window_days");

  return (gint64) ((days > 0 ? MIN (days, MAX_WINDOW_DAYS) : DEFAULT_WINDOW_DAYS) * DW_TIME_DAY);
}

static DwAnswer
to_answer (gboolean value)
{
  return value ? DW_ANSWER_YES : DW_ANSWER_NO;
}

/* Touching a session does not make it new, nor does an old date make a program old. */
static DwAnswer
is_older_than_program (const DwInstalled *installed, const DwFreshnessInput *input)
{
  if (dw_version_is_newer (installed->version, input->writer_version))
    return DW_ANSWER_YES;
  if (installed->program == NULL)
    return DW_ANSWER_UNKNOWN;
  return to_answer (input->sample_time < dw_stamp_get_time (&installed->program->stamp));
}

JsonObject *
dw_freshness_new (const DwJson *descriptor, const DwInstalled *installed,
                  const DwFreshnessInput *input)
{
  JsonObject *object = json_object_new ();
  const DwProgram *program = installed->program;
  gint64 window = dw_freshness_get_window (descriptor);
  DwAnswer older_than_cli = DW_ANSWER_UNKNOWN;
  DwAnswer older_than_window = DW_ANSWER_UNKNOWN;
  const char *reason = input->force_fresh ? "forced_fresh" : NULL;

  if (!input->force_fresh && input->sample_time != DW_TIME_UNKNOWN)
    {
      older_than_cli = is_older_than_program (installed, input);
      older_than_window = to_answer (dw_time_now () - input->sample_time > window);
      if (older_than_cli == DW_ANSWER_YES)
        reason = "sample_older_than_cli";
      else if (older_than_cli == DW_ANSWER_UNKNOWN)
        reason = "cli_binary_unresolved";
      else if (older_than_window == DW_ANSWER_YES)
        reason = "sample_older_than_window";
    }

  dw_object_set_time (object, "sample_mtime_utc", input->sample_time);
  dw_object_set_time (object, "cli_binary_mtime_utc",
                      program != NULL ? dw_stamp_get_time (&program->stamp) : DW_TIME_UNKNOWN);
  json_object_set_string_member (object, "cli_binary_path",
                                 program != NULL ? program->real_path : NULL);
  json_object_set_int_member (object, "freshness_window_seconds", window / 1000);
  dw_object_set_answer (object, "sample_older_than_cli", older_than_cli);
  dw_object_set_answer (object, "sample_older_than_window", older_than_window);
  json_object_set_boolean_member (
      object, "is_stale", older_than_cli == DW_ANSWER_YES || older_than_window == DW_ANSWER_YES);
  json_object_set_string_member (object, "stale_reason", reason);
  json_object_set_string_member (object, "mode_context",
                                 input->mode_context != NULL ? input->mode_context : "normal");
  json_object_set_string_member (object, "writer_version", input->writer_version);
  return object;
}
